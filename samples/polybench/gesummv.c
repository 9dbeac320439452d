// y = alpha A x + beta B x.

#include "../common/sample.h"

enum { N = SIZE(30, 250) };

KERNEL void kernel(real alpha, real beta, real A[N][N], real B[N][N],
                   real Ax[N], real x[N], real y[N]) {
  for (int i = 0; i < N; i++) {
    Ax[i] = 0;
    y[i] = 0;
    for (int j = 0; j < N; j++) {
      Ax[i] += A[i][j] * x[j];
      y[i] += B[i][j] * x[j];
    }
    y[i] = alpha * Ax[i] + beta * y[i];
  }
}

static real A[N][N] RANGE(-1, 1);
static real B[N][N] RANGE(-1, 1);
static real x[N] RANGE(-1, 1);
static real Ax[N];
static real y[N] TARGET(y);

int main(void) {
  real alpha RANGE(1, 2) = uniform(1, 2);
  real beta RANGE(1, 2) = uniform(1, 2);
  FILL(A, -1, 1);
  FILL(B, -1, 1);
  FILL(x, -1, 1);
  MEASURE(kernel(alpha, beta, A, B, Ax, x, y));
  PRINT(y);
  return 0;
}
