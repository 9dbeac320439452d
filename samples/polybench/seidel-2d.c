// Gauss-Seidel relaxation with a nine-point stencil.

#include "../common/sample.h"

enum { Steps = SIZE(20, 100), N = SIZE(40, 400) };

KERNEL void kernel(real A[N][N]) {
  for (int t = 0; t < Steps; t++)
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        A[i][j] = (A[i - 1][j - 1] + A[i - 1][j] + A[i - 1][j + 1] +
                   A[i][j - 1] + A[i][j] + A[i][j + 1] + A[i + 1][j - 1] +
                   A[i + 1][j] + A[i + 1][j + 1]) /
                  9;
}

static real A[N][N] TARGET_FINAL(A, -2, 2);

int main(void) {
  FILL(A, -1, 1);
  MEASURE(kernel(A));
  PRINT(A);
  return 0;
}
