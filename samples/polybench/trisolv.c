// Solves L x = b, where L is lower triangular.

#include "dominant.h"

enum { N = SIZE(40, 400) };

KERNEL void kernel(real L[N][N], real x[N], real b[N]) {
  for (int i = 0; i < N; i++) {
    x[i] = b[i];
    for (int j = 0; j < i; j++)
      x[i] -= L[i][j] * x[j];
    x[i] /= L[i][i];
  }
}

static real L[N][N] RANGE(-1, LIMIT);
static real b[N] RANGE(-10, 10);
static real x[N] TARGET_FINAL(x, -30, 30);

int main(void) {
  fillDominant((real *)L, N);
  FILL(b, -10, 10);
  MEASURE(kernel(L, x, b));
  PRINT(x);
  return 0;
}
