// Heat diffusion in two dimensions by the alternating direction implicit
// method: a tridiagonal solve for each column, then for each row.

#include "../common/sample.h"

enum { Steps = SIZE(20, 100), N = SIZE(20, 200) };

KERNEL void kernel(real u[N][N], real v[N][N], real p[N][N], real q[N][N]) {
  const real rate = (real)(N * N) / Steps;
  const real a = -rate, b = 1 + 2 * rate, d = -rate / 2, e = 1 + rate;
  for (int t = 0; t < Steps; t++) {
    for (int i = 1; i < N - 1; i++) {
      v[0][i] = 1;
      p[i][0] = 0;
      q[i][0] = v[0][i];
      for (int j = 1; j < N - 1; j++) {
        real pivot = a * p[i][j - 1] + b;
        p[i][j] = -a / pivot;
        q[i][j] = (-d * u[j][i - 1] + (1 + 2 * d) * u[j][i] - d * u[j][i + 1] -
                   a * q[i][j - 1]) /
                  pivot;
      }
      v[N - 1][i] = 1;
      for (int j = N - 2; j >= 1; j--)
        v[j][i] = p[i][j] * v[j + 1][i] + q[i][j];
    }
    for (int i = 1; i < N - 1; i++) {
      u[i][0] = 1;
      p[i][0] = 0;
      q[i][0] = u[i][0];
      for (int j = 1; j < N - 1; j++) {
        real pivot = d * p[i][j - 1] + e;
        p[i][j] = -d / pivot;
        q[i][j] = (-a * v[i - 1][j] + (1 + 2 * a) * v[i][j] - a * v[i + 1][j] -
                   d * q[i][j - 1]) /
                  pivot;
      }
      u[i][N - 1] = 1;
      for (int j = N - 2; j >= 1; j--)
        u[i][j] = p[i][j] * u[i][j + 1] + q[i][j];
    }
  }
}

static real u[N][N] TARGET_FINAL(u, -SIZE(5, 8), SIZE(5, 8));
static real v[N][N] FINAL(-SIZE(20, 300), SIZE(20, 300));
static real p[N][N] FINAL(0, 1);
static real q[N][N] FINAL(-SIZE(8, 24), SIZE(8, 24));

int main(void) {
  FILL(u, 0, 2);
  MEASURE(kernel(u, v, p, q));
  PRINT(u);
  return 0;
}
