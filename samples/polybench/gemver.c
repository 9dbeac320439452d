// A += u1 v1' + u2 v2', then x += beta A' y + z, then w += alpha A x.

#include "../common/sample.h"

enum { N = SIZE(40, 400) };

KERNEL void kernel(real alpha, real beta, real A[N][N], real u1[N], real v1[N],
                   real u2[N], real v2[N], real w[N], real x[N], real y[N],
                   real z[N]) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      A[i][j] += u1[i] * v1[j] + u2[i] * v2[j];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      x[i] += beta * A[j][i] * y[j];
  for (int i = 0; i < N; i++)
    x[i] += z[i];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      w[i] += alpha * A[i][j] * x[j];
}

static real A[N][N] RANGE(-1, 1);
static real u1[N] RANGE(-1, 1), v1[N] RANGE(-1, 1);
static real u2[N] RANGE(-1, 1), v2[N] RANGE(-1, 1);
static real y[N] RANGE(-1, 1), z[N] RANGE(-1, 1);
static real x[N];
static real w[N] TARGET(w);

int main(void) {
  real alpha RANGE(1, 2) = uniform(1, 2);
  real beta RANGE(1, 2) = uniform(1, 2);
  FILL(A, -1, 1);
  FILL(u1, -1, 1);
  FILL(v1, -1, 1);
  FILL(u2, -1, 1);
  FILL(v2, -1, 1);
  FILL(y, -1, 1);
  FILL(z, -1, 1);
  MEASURE(kernel(alpha, beta, A, u1, v1, u2, v2, w, x, y, z));
  PRINT(w);
  return 0;
}
