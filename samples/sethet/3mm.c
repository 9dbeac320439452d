// G = (A B) (C D) on HERO.

enum { Rows = 1024, Side = 32, Tall = Rows * Side, Square = Side * Side };

#include "product.h"

KERNEL void kernel(const real *a, const real *b, const real *c, const real *d,
                   real *ab, real *cd, real *g) {
#pragma omp target map(to : a[0 : Tall], b[0 : Square], c[0 : Square],         \
                           d[0 : Square])                                      \
    map(alloc : ab[0 : Tall], cd[0 : Square]) map(from : g[0 : Tall])
  {
    multiply(Rows, a, b, ab);
    multiply(Side, c, d, cd);
    multiply(Rows, ab, cd, g);
  }
}

static real a[Tall] RANGE(-1, 1), b[Square] RANGE(-1, 1);
static real c[Square] RANGE(-1, 1), d[Square] RANGE(-1, 1);
static real ab[Tall], cd[Square];
static real g[Tall] TARGET(g);

int main(void) {
  FILL(a, -1, 1);
  FILL(b, -1, 1);
  FILL(c, -1, 1);
  FILL(d, -1, 1);
  kernel(a, b, c, d, ab, cd, g);
  PRINT(g);
  return 0;
}
