// The correlations between the M columns of a table.

#include "../common/sample.h"

enum { M = SIZE(28, 240), N = SIZE(32, 260) };

KERNEL void kernel(real count, real data[N][M], real corr[M][M], real mean[M],
                   real deviation[M]) {
  for (int j = 0; j < M; j++) {
    mean[j] = 0;
    for (int i = 0; i < N; i++)
      mean[j] += data[i][j];
    mean[j] /= count;
  }
  for (int j = 0; j < M; j++) {
    deviation[j] = 0;
    for (int i = 0; i < N; i++)
      deviation[j] += (data[i][j] - mean[j]) * (data[i][j] - mean[j]);
    deviation[j] = MATH(sqrt)(deviation[j] / count);
    // A constant column has nothing to scale by.
    if (deviation[j] <= R(0.1))
      deviation[j] = 1;
  }
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++) {
      data[i][j] -= mean[j];
      data[i][j] /= MATH(sqrt)(count) * deviation[j];
    }
  for (int i = 0; i < M; i++) {
    corr[i][i] = 1;
    for (int j = i + 1; j < M; j++) {
      corr[i][j] = 0;
      for (int k = 0; k < N; k++)
        corr[i][j] += data[k][i] * data[k][j];
      corr[j][i] = corr[i][j];
    }
  }
}

static real data[N][M] FINAL(-10, 10);
static real mean[M], deviation[M];
static real corr[M][M] TARGET(corr);

int main(void) {
  FILL(data, 0, 10);
  MEASURE(kernel(N, data, corr, mean, deviation));
  PRINT(corr);
  return 0;
}
