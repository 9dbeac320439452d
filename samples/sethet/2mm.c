// D = alpha A B C + beta D on HERO.

enum { Rows = 1024, Side = 32 };

#include "product.h"

KERNEL void kernel(real alpha, const real *a, const real *b, const real *c,
                   real beta, real *d, real *ab) {
#pragma omp target map(to : a[0 : Rows * Side], b[0 : Side * Side],            \
                           c[0 : Side * Side])                                 \
    map(alloc : ab[0 : Rows * Side]) map(tofrom : d[0 : Rows * Side])
  {
    multiply(Rows, a, b, ab);
    multiplyAndAdd(Rows, alpha, ab, c, beta, d);
  }
}

static real a[Rows * Side] RANGE(-1, 1), ab[Rows * Side];
static real b[Side * Side] RANGE(-1, 1), c[Side * Side] RANGE(-1, 1);
static real d[Rows * Side] TARGET_FINAL(d, -200, 200);

int main(void) {
  real alpha RANGE(1, 2) = uniform(1, 2);
  real beta RANGE(1, 2) = uniform(1, 2);
  FILL(a, -1, 1);
  FILL(b, -1, 1);
  FILL(c, -1, 1);
  FILL(d, -1, 1);
  kernel(alpha, a, b, c, beta, d, ab);
  PRINT(d);
  return 0;
}
