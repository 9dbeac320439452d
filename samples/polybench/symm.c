// C = alpha A B + beta C, where A is symmetric and only its lower half is read.

#include "../common/sample.h"

enum { M = SIZE(20, 200), N = SIZE(30, 240) };

KERNEL void kernel(real alpha, real beta, real C[M][N], real A[M][M],
                   real B[M][N]) {
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++) {
      real left = 0;
      for (int k = 0; k < i; k++) {
        C[k][j] += alpha * B[i][j] * A[i][k];
        left += B[k][j] * A[i][k];
      }
      C[i][j] = beta * C[i][j] + alpha * B[i][j] * A[i][i] + alpha * left;
    }
}

static real A[M][M] RANGE(-1, 1);
static real B[M][N] RANGE(-1, 1);
static real C[M][N] TARGET_RANGE(C, -1, 1);

int main(void) {
  real alpha RANGE(1, 2) = uniform(1, 2);
  real beta RANGE(1, 2) = uniform(1, 2);
  FILL(A, -1, 1);
  FILL(B, -1, 1);
  FILL(C, -1, 1);
  MEASURE(kernel(alpha, beta, C, A, B));
  PRINT(C);
  return 0;
}
