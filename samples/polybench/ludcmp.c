// Solves A x = b by L U factors and two substitutions.

#include "dominant.h"

enum { N = SIZE(40, 400) };

KERNEL void kernel(real A[N][N], real b[N], real x[N], real y[N]) {
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < i; j++) {
      real rest = A[i][j];
      for (int k = 0; k < j; k++)
        rest -= A[i][k] * A[k][j];
      A[i][j] = rest / A[j][j];
    }
    for (int j = i; j < N; j++) {
      real rest = A[i][j];
      for (int k = 0; k < i; k++)
        rest -= A[i][k] * A[k][j];
      A[i][j] = rest;
    }
  }
  for (int i = 0; i < N; i++) {
    real rest = b[i];
    for (int j = 0; j < i; j++)
      rest -= A[i][j] * y[j];
    y[i] = rest;
  }
  for (int i = N - 1; i >= 0; i--) {
    real rest = y[i];
    for (int j = i + 1; j < N; j++)
      rest -= A[i][j] * x[j];
    x[i] = rest / A[i][i];
  }
}

static real A[N][N] FINAL(-LIMIT, LIMIT);
static real b[N] RANGE(-10, 10);
static real y[N] FINAL(-30, 30);
static real x[N] TARGET_FINAL(x, -3, 3);

int main(void) {
  fillDominant((real *)A, N);
  FILL(b, -10, 10);
  MEASURE(kernel(A, b, x, y));
  PRINT(x);
  return 0;
}
