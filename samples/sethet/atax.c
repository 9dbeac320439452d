// y = A' (A x) on HERO, in one pass over A.

#include "stripes.h"

KERNEL void kernel(const real *a, const real *x, real *y) {
#pragma omp target map(to : a[0 : Rows * Columns], x[0 : Columns])             \
    map(from : y[0 : Columns])
  {
    Reader reader;
    openReader(&reader, a, StripeBytes, StripeBytes, Stripes);
    real *localX = copyToL1(x, Columns * sizeof(real));
    real *ax = allocateL1(StripeRows * sizeof(real));
    real *localY = zeroedRow();
    for (int t = 0; t < Stripes; t++) {
      const real *stripe = readTile(&reader);
      multiply(ax, stripe, localX);
      addTransposed(localY, stripe, ax);
    }
    hero_memcpy_dev2host(y, localY, Columns * sizeof(real));
    hero_l1free(localY);
    hero_l1free(ax);
    hero_l1free(localX);
    closeReader(&reader);
  }
}

static real a[Rows * Columns] RANGE(-1, 1), x[Columns] RANGE(-1, 1);
static real y[Columns] TARGET(y);

int main(void) {
  FILL(a, -1, 1);
  FILL(x, -1, 1);
  kernel(a, x, y);
  PRINT(y);
  return 0;
}
