// A cubic fit by normal equations in double, x in [0, 100].

#include "../common.h"

static double xs[40] ANN("scalar(range(0, 100))"),
    ys[40] ANN("scalar(range(0, 500))"), c[4];

KERNEL void kernel(void) {
  double A[4][5] ANN("scalar(range(-1e14, 1e14) final)") = {{0}};
  for (int n = 0; n < 40; n++) {
    double p[4] = {1, xs[n], xs[n] * xs[n], xs[n] * xs[n] * xs[n]};
    for (int i = 0; i < 4; i++) {
      for (int j = 0; j < 4; j++)
        A[i][j] += p[i] * p[j];
      A[i][4] += p[i] * ys[n];
    }
  }
  for (int k = 0; k < 4; k++)
    for (int i = 0; i < 4; i++)
      if (i != k) {
        double f = A[i][k] / A[k][k];
        for (int j = 0; j < 5; j++)
          A[i][j] -= f * A[k][j];
      }
  for (int i = 0; i < 4; i++)
    c[i] = A[i][4] / A[i][i];
}

int main(void) {
  for (int n = 0; n < 40; n++) {
    double x = uniform(0, 100);
    xs[n] = x;
    ys[n] = 5 + 1.5 * x + 0.01 * x * x + 1e-4 * x * x * x;
  }
  kernel();
  printf("%.17g %.17g %.17g %.17g\n", c[0], c[1], c[2], c[3]);
}
