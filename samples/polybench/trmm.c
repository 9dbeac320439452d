// B = alpha A' B in place, where A is unit lower triangular.

#include "../common/sample.h"

enum { M = SIZE(20, 200), N = SIZE(30, 240) };

KERNEL void kernel(real alpha, real A[M][M], real B[M][N]) {
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++) {
      for (int k = i + 1; k < M; k++)
        B[i][j] += A[k][i] * B[k][j];
      B[i][j] *= alpha;
    }
}

static real A[M][M] RANGE(-1, 1);
static real B[M][N] TARGET_FINAL(B, -SIZE(25, 100), SIZE(25, 100));

int main(void) {
  real alpha RANGE(1, 2) = uniform(1, 2);
  FILL(A, -1, 1);
  FILL(B, -1, 1);
  MEASURE(kernel(alpha, A, B));
  PRINT(B);
  return 0;
}
