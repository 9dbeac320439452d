// Factors A as Q R by modified Gram-Schmidt. PolyBench's sizes are swapped
// here: with more columns than rows, the last columns of Q are only rounding
// noise.

#include "../common/sample.h"

enum { M = SIZE(30, 240), N = SIZE(20, 200) };

KERNEL void kernel(real A[M][N], real upper[N][N], real Q[M][N]) {
  for (int k = 0; k < N; k++) {
    real squares = 0;
    for (int i = 0; i < M; i++)
      squares += A[i][k] * A[i][k];
    upper[k][k] = MATH(sqrt)(squares);
    for (int i = 0; i < M; i++)
      Q[i][k] = A[i][k] / upper[k][k];
    for (int j = k + 1; j < N; j++) {
      upper[k][j] = 0;
      for (int i = 0; i < M; i++)
        upper[k][j] += Q[i][k] * A[i][j];
      for (int i = 0; i < M; i++)
        A[i][j] -= Q[i][k] * upper[k][j];
    }
  }
}

static real A[M][N] FINAL(-4, 4);
static real upper[N][N] TARGET_FINAL(R, -SIZE(6, 16), SIZE(6, 16));
static real Q[M][N] TARGET_FINAL(Q, -1, 1);

int main(void) {
  FILL(A, -1, 1);
  MEASURE(kernel(A, upper, Q));
  PRINT(upper);
  PRINT(Q);
  return 0;
}
