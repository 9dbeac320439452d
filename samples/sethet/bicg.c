// q = A p and s = A' r on HERO, in one pass over A.

#include "stripes.h"

KERNEL void kernel(const real *a, const real *p, const real *r, real *q,
                   real *s) {
#pragma omp target map(to : a[0 : Rows * Columns], p[0 : Columns],             \
                           r[0 : Rows])                                        \
    map(from : q[0 : Rows], s[0 : Columns])
  {
    Reader reader;
    openReader(&reader, a, StripeBytes, StripeBytes, Stripes);
    real *localP = copyToL1(p, Columns * sizeof(real));
    real *localR = copyToL1(r, Rows * sizeof(real));
    real *localQ = allocateL1(Rows * sizeof(real));
    real *localS = zeroedRow();
    for (int t = 0; t < Stripes; t++) {
      const real *stripe = readTile(&reader);
      multiply(localQ + t * StripeRows, stripe, localP);
      addTransposed(localS, stripe, localR + t * StripeRows);
    }
    hero_memcpy_dev2host(q, localQ, Rows * sizeof(real));
    hero_memcpy_dev2host(s, localS, Columns * sizeof(real));
    hero_l1free(localS);
    hero_l1free(localQ);
    hero_l1free(localR);
    hero_l1free(localP);
    closeReader(&reader);
  }
}

static real a[Rows * Columns] RANGE(-1, 1);
static real p[Columns] RANGE(-1, 1), r[Rows] RANGE(-1, 1);
static real q[Rows] TARGET(q), s[Columns] TARGET(s);

int main(void) {
  FILL(a, -1, 1);
  FILL(p, -1, 1);
  FILL(r, -1, 1);
  kernel(a, p, r, q, s);
  PRINT(q);
  PRINT(s);
  return 0;
}
