// C = alpha A B + beta C on HERO.

enum { Rows = 1024, Side = 48 };

#include "product.h"

KERNEL void kernel(real alpha, const real *a, const real *b, real beta,
                   real *c) {
#pragma omp target map(to : a[0 : Rows * Side], b[0 : Side * Side])            \
    map(tofrom : c[0 : Rows * Side])
  multiplyAndAdd(Rows, alpha, a, b, beta, c);
}

static real a[Rows * Side] RANGE(-1, 1), b[Side * Side] RANGE(-1, 1);
static real c[Rows * Side] TARGET_FINAL(c, -100, 100);

int main(void) {
  real alpha RANGE(1, 2) = uniform(1, 2);
  real beta RANGE(1, 2) = uniform(1, 2);
  FILL(a, -1, 1);
  FILL(b, -1, 1);
  FILL(c, -1, 1);
  kernel(alpha, a, b, beta, c);
  PRINT(c);
  return 0;
}
