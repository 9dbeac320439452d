// Heat diffusion in three dimensions, by explicit steps.

#include "../common/sample.h"

enum { Steps = SIZE(20, 100), N = SIZE(10, 40) };

static inline void step(real to[N][N][N], real from[N][N][N]) {
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++)
      for (int k = 1; k < N - 1; k++) {
        real here = from[i][j][k];
        to[i][j][k] =
            R(0.125) * (from[i + 1][j][k] - 2 * here + from[i - 1][j][k]) +
            R(0.125) * (from[i][j + 1][k] - 2 * here + from[i][j - 1][k]) +
            R(0.125) * (from[i][j][k + 1] - 2 * here + from[i][j][k - 1]) +
            here;
      }
}

KERNEL void kernel(real A[N][N][N], real B[N][N][N]) {
  for (int t = 0; t < Steps; t++) {
    step(B, A);
    step(A, B);
  }
}

static real A[N][N][N] TARGET_FINAL(A, -2, 2);
static real B[N][N][N] FINAL(-2, 2);

int main(void) {
  FILL(A, -1, 1);
  FILL(B, -1, 1);
  MEASURE(kernel(A, B));
  PRINT(A);
  return 0;
}
