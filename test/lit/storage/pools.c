// Buffers that are cut from one block get their own ranges, if they are apart.
// RUN: %twins --error 1e-5 --ratio softFloatCalls=0 -- --board hero -O2 %s
// RUN: %twins --error 1e-5 --ratio dmaBytes=0.5 -- --board hero -O0 %s \
// RUN:   -DREAL=double --set precision=16 --set overflow=trap --set underflow=unchecked
// One access reaches from a buffer into the next, at either end.
// RUN: %twins --error 1e-5 -- --board hero -O2 %s -DSHIFT=1
// RUN: %twins --error 1e-5 -- --board hero -O2 %s -DSHIFT=-1

#include "Inputs/inputs.h"
#include <hero-target.h>

#ifndef SHIFT
#define SHIFT 0
#endif

enum { Side = 12, Count = Side * Side };

static real a[Count] RANGE(-1, 1), b[Count] RANGE(-900, 900), c[Count];

int main(void) {
  FILL(a, Count, fraction);
  FILL(b, Count, 900 * fraction);
#pragma omp target map(to : a, b) map(from : c)
  {
    real *block = hero_l1malloc(4 * sizeof a);
    real *left = block, *right = left + Count, *spare = right + Count;
    real *product = block + 3 * Count;
    hero_memcpy_host2dev(left, a, sizeof a);
    hero_memcpy_host2dev(right, b, sizeof b);
    hero_memcpy_host2dev(spare, a, sizeof a);
#pragma omp parallel for collapse(2)
    for (int i = 0; i < Side; i++)
      for (int j = 0; j < Side; j++) {
        product[i * Side + j] = spare[j];
        for (int k = 0; k < Side; k++)
          product[i * Side + j] +=
              left[i * Side + k] * right[k * Side + j + SHIFT];
      }
    hero_memcpy_dev2host(c, product, sizeof c);
    hero_l1free(block);
  }
  for (int i = 0; i < Count; i++)
    printf("%.9g\n", c[i]);
}
