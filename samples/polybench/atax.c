// y = A' (A x).

#include "../common/sample.h"

enum { M = SIZE(38, 390), N = SIZE(42, 410) };

KERNEL void kernel(real A[M][N], real x[N], real y[N], real Ax[M]) {
  for (int j = 0; j < N; j++)
    y[j] = 0;
  for (int i = 0; i < M; i++) {
    Ax[i] = 0;
    for (int j = 0; j < N; j++)
      Ax[i] += A[i][j] * x[j];
    for (int j = 0; j < N; j++)
      y[j] += A[i][j] * Ax[i];
  }
}

static real A[M][N] RANGE(-1, 1);
static real x[N] RANGE(-1, 1);
static real Ax[M];
static real y[N] TARGET(y);

int main(void) {
  FILL(A, -1, 1);
  FILL(x, -1, 1);
  MEASURE(kernel(A, x, y, Ax));
  PRINT(y);
  return 0;
}
