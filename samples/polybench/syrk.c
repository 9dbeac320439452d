// The lower half of C = alpha A A' + beta C.

#include "../common/sample.h"

enum { M = SIZE(20, 200), N = SIZE(30, 240) };

KERNEL void kernel(real alpha, real beta, real C[N][N], real A[N][M]) {
  for (int i = 0; i < N; i++) {
    for (int j = 0; j <= i; j++)
      C[i][j] *= beta;
    for (int k = 0; k < M; k++)
      for (int j = 0; j <= i; j++)
        C[i][j] += alpha * A[i][k] * A[j][k];
  }
}

static real A[N][M] RANGE(-1, 1);
static real C[N][N] TARGET_RANGE(C, -1, 1);

int main(void) {
  real alpha RANGE(1, 2) = uniform(1, 2);
  real beta RANGE(1, 2) = uniform(1, 2);
  FILL(A, -1, 1);
  FILL(C, -1, 1);
  MEASURE(kernel(alpha, beta, C, A));
  PRINT(C);
  return 0;
}
