// Every kind of captured scalar reaches the device, and the host fallback.
// RUN: taffo --board hero -O2 %s -o %t && %t | FileCheck %s
// RUN: taffo --board hero -O0 -g %s -o %t && %t | FileCheck %s
// RUN: taffo --board hero -O1 -fsanitize=address -c %s -o %t.o
// CHECK: device: 1.5 2.25 -3 -4 5000000000 6 -7 8.5 9
// CHECK: host: 1.5 2.25 -3 -4 5000000000 6 -7 8.5 9

#include <omp.h>
#include <stdio.h>

struct Pair {
  short Whole;
  float Part;
};

static void run(int OnDevice, int Count) {
  float Single = 1.5f;
  double Double = 2.25;
  signed char Char = -3;
  long Long = -4;
  long long Huge = 5000000000;
  size_t Size = 6;
  struct Pair Both = {-7, 8.5f};
  double Out[Count];
  int OnHost;
#pragma omp target if (OnDevice) firstprivate(Both) map(from : Out, OnHost)
  {
    double All[] = {Single, Double,     Char,      Long, Huge,
                    Size,   Both.Whole, Both.Part, Count};
    for (int I = 0; I < Count; ++I)
      Out[I] = All[I];
    OnHost = sizeof(void *) == 8;
  }
  printf(OnHost ? "host:" : "device:");
  for (int I = 0; I < Count; ++I)
    printf(" %.10g", Out[I]);
  printf("\n");
}

int main(void) {
  run(1, 9);
  run(0, 9);
}
