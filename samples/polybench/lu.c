// Factors a matrix as L U in place, without pivoting.

#include "dominant.h"

enum { N = SIZE(40, 400) };

KERNEL void kernel(real A[N][N]) {
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        A[i][j] -= A[i][k] * A[k][j];
      A[i][j] /= A[j][j];
    }
    for (int j = i; j < N; j++)
      for (int k = 0; k < i; k++)
        A[i][j] -= A[i][k] * A[k][j];
  }
}

static real A[N][N] TARGET_FINAL(A, -LIMIT, LIMIT);

int main(void) {
  fillDominant((real *)A, N);
  MEASURE(kernel(A));
  PRINT(A);
  return 0;
}
