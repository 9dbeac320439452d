// A table goes into L1 if there is room, and never takes the program's room.
// RUN: taffo --board hero -O2 -DBYTES=4096 %s -lm -o %t --report %t.json
// RUN: taffo-run --stats %t.stats %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=ROOM < %t.json
// RUN: FileCheck %s --check-prefix=FIXED < %t.stats
// RUN: taffo --board hero -O2 -DBYTES=112640 %s -lm -o %t --report %t.json
// RUN: taffo-run --stats %t.stats %t | FileCheck %s
// RUN: not grep '"L1"' %t.json
// RUN: FileCheck %s --check-prefix=FIXED < %t.stats

// CHECK: allocated 1, sin 0.9093
// ROOM: "place": "L1"
// FIXED: "softFloatCalls": 0

#include <hero-target.h>
#include <math.h>
#include <stdio.h>

enum { Count = 100 };
static float angles[Count] __attribute__((annotate("scalar(range(0, 10))")));
static float sines[Count] __attribute__((annotate("scalar()")));

int main(void) {
  int allocated = 0;
  for (int i = 0; i < Count; i++)
    angles[i] = i * 0.1f;
#pragma omp target map(to : angles) map(from : sines, allocated)
  {
    void *block = hero_l1malloc(BYTES);
    allocated = block != NULL;
    for (int i = 0; i < Count; i++)
      sines[i] = sinf(angles[i]);
    hero_l1free(block);
  }
  printf("allocated %d, sin %.4f\n", allocated, sines[20]);
  return 0;
}
