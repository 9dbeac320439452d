// A budget that leaves room for it is spent on smaller arrays, where a value
// beyond its range may stop the program.
// DEFINE: %{build} = taffo -O2 --board cv32e40p --set overflow=trap %s -o %t --report %t.txt
// RUN: %{build} && not grep narrowed %t.txt
// RUN: %{build} --set maxError=0.1
// RUN: FileCheck %s -DBITS=8 --check-prefix=PLAN < %t.txt
// RUN: %{build} --set maxError=1e-3
// RUN: FileCheck %s -DBITS=16 --check-prefix=PLAN < %t.txt
// RUN: taffo-run %t | FileCheck %s
// PLAN: 'Samples'
// PLAN-NEXT: narrowed to [[BITS]] bits
// CHECK: within the budget

#include <stdio.h>

#define ANN(Text) __attribute__((annotate(Text)))

enum { Size = 512 };

static float Samples[Size] ANN("scalar(range(-1, 1))");
static float Sums[Size] ANN("target('sums') scalar()");
static volatile float Step = 1.0F / Size;

__attribute__((noinline)) static void addNeighbours(void) {
  for (int I = 1; I < Size; ++I)
    Sums[I] = Samples[I] + Samples[I - 1];
}

int main(void) {
  for (int I = 0; I < Size; ++I)
    Samples[I] = Step * (float)I * 0.9F;
  addNeighbours();
  int Off = 0;
  for (int I = 1; I < Size; ++I) {
    volatile float Got = Sums[I];
    float Error = Got - Step * (float)(2 * I - 1) * 0.9F;
    Off += Error > 1e-3F || Error < -1e-3F;
  }
  puts(Off ? "off" : "within the budget");
}
