// The covariances between the M columns of a table.

#include "../common/sample.h"

enum { M = SIZE(28, 240), N = SIZE(32, 260) };

KERNEL void kernel(real count, real data[N][M], real cov[M][M], real mean[M]) {
  for (int j = 0; j < M; j++) {
    mean[j] = 0;
    for (int i = 0; i < N; i++)
      mean[j] += data[i][j];
    mean[j] /= count;
  }
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++)
      data[i][j] -= mean[j];
  for (int i = 0; i < M; i++)
    for (int j = i; j < M; j++) {
      cov[i][j] = 0;
      for (int k = 0; k < N; k++)
        cov[i][j] += data[k][i] * data[k][j];
      cov[i][j] /= count - 1;
      cov[j][i] = cov[i][j];
    }
}

static real data[N][M] FINAL(-10, 10);
static real mean[M];
static real cov[M][M] TARGET(cov);

int main(void) {
  FILL(data, 0, 10);
  MEASURE(kernel(N, data, cov, mean));
  PRINT(cov);
  return 0;
}
