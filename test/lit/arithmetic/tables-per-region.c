// Only the region with a math function gets tables, by one DMA outside its loop,
// and they are gone again when it takes all of L1.
// RUN: taffo --board hero -O2 %s -lm -o %t --report %t.json
// RUN: taffo-run --measure waves --stats %t.waves %t | FileCheck %s
// RUN: taffo-run --measure halve --stats %t.halve %t | FileCheck %s
// RUN: cat %t.json %t.waves %t.halve | FileCheck %s --check-prefix=COPIED
// RUN: env OMP_TARGET_OFFLOAD=disabled %t | FileCheck %s

// CHECK: allocated 1, 1.8186
// COPIED:      "bytes": [[#BYTES:]],{{([[:space:]].*){0,3}[[:space:]]+}}"place": "L1"
// COPIED:      "dmaBytes": [[#BYTES]],
// COPIED:      "dmaBytes": 0,

#include <hero-target.h>
#include <math.h>
#include <stdio.h>

enum { Count = 100 };
static float angles[Count] __attribute__((annotate("scalar(range(0, 10))")));
static float sums[Count]
    __attribute__((annotate("scalar(range(-4, 4) final)")));

__attribute__((noinline)) static int waves(void) {
  int allocated = 0;
#pragma omp target map(to : angles) map(tofrom : sums, allocated)
  {
#pragma nounroll
    for (int round = 0; round < 4; round++)
#pragma omp parallel for
      for (int i = 0; i < Count; i++)
        sums[i] += sinf(angles[i]);
    void *block = hero_l1malloc(112640);
    allocated = block != NULL;
    hero_l1free(block);
  }
  return allocated;
}

__attribute__((noinline)) static void halve(void) {
#pragma omp target map(tofrom : sums)
  for (int i = 0; i < Count; i++)
    sums[i] *= 0.5f;
}

int main(void) {
  for (int i = 0; i < Count; i++)
    angles[i] = i * 0.1f;
  int allocated = waves();
  halve();
  printf("allocated %d, %.4f\n", allocated, sums[20]);
  return 0;
}
