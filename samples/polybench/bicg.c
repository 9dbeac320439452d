// The two products of a biconjugate gradient step: q = A p and s = A' r.

#include "../common/sample.h"

enum { M = SIZE(38, 390), N = SIZE(42, 410) };

KERNEL void kernel(real A[N][M], real s[M], real q[N], real p[M], real r[N]) {
  for (int j = 0; j < M; j++)
    s[j] = 0;
  for (int i = 0; i < N; i++) {
    q[i] = 0;
    for (int j = 0; j < M; j++) {
      s[j] += r[i] * A[i][j];
      q[i] += A[i][j] * p[j];
    }
  }
}

static real A[N][M] RANGE(-1, 1);
static real p[M] RANGE(-1, 1), r[N] RANGE(-1, 1);
static real s[M] TARGET(s), q[N] TARGET(q);

int main(void) {
  FILL(A, -1, 1);
  FILL(p, -1, 1);
  FILL(r, -1, 1);
  MEASURE(kernel(A, s, q, p, r));
  PRINT(s);
  PRINT(q);
  return 0;
}
