// x1 += A p and x2 += A' q.

#include "../common/sample.h"

enum { N = SIZE(40, 400) };

KERNEL void kernel(real x1[N], real x2[N], real p[N], real q[N], real A[N][N]) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      x1[i] += A[i][j] * p[j];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      x2[i] += A[j][i] * q[j];
}

static real A[N][N] RANGE(-1, 1);
static real p[N] RANGE(-1, 1), q[N] RANGE(-1, 1);
static real x1[N] TARGET_RANGE(x1, -1, 1);
static real x2[N] TARGET_RANGE(x2, -1, 1);

int main(void) {
  FILL(A, -1, 1);
  FILL(p, -1, 1);
  FILL(q, -1, 1);
  FILL(x1, -1, 1);
  FILL(x2, -1, 1);
  MEASURE(kernel(x1, x2, p, q, A));
  PRINT(x1);
  PRINT(x2);
  return 0;
}
