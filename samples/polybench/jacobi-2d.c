// Jacobi relaxation with a five-point stencil.

#include "../common/sample.h"

enum { Steps = SIZE(20, 100), N = SIZE(30, 250) };

static inline void step(real to[N][N], real from[N][N]) {
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++)
      to[i][j] = R(0.2) * (from[i][j] + from[i][j - 1] + from[i][j + 1] +
                           from[i + 1][j] + from[i - 1][j]);
}

KERNEL void kernel(real A[N][N], real B[N][N]) {
  for (int t = 0; t < Steps; t++) {
    step(B, A);
    step(A, B);
  }
}

static real A[N][N] TARGET_FINAL(A, -2, 2);
static real B[N][N] FINAL(-2, 2);

int main(void) {
  FILL(A, -1, 1);
  FILL(B, -1, 1);
  MEASURE(kernel(A, B));
  PRINT(A);
  return 0;
}
