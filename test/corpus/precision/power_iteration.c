// Power iteration in double until the eigenvalue changes by under 1e-10. Right:
// ends in tens of passes.

#include "../common.h"

static double A[6][6] ANN("scalar(range(0, 1))");

KERNEL int kernel(double *out) {
  double v[6] ANN("scalar(range(0, 1) final)"), w[6],
      l ANN("scalar(range(0, 6) final)") = 0, old;
  int n = 0;
  for (int i = 0; i < 6; i++)
    v[i] = 0.4;
  do {
    old = l;
    double s = 0;
    for (int i = 0; i < 6; i++) {
      w[i] = 0;
      for (int j = 0; j < 6; j++)
        w[i] += A[i][j] * v[j];
      s += w[i] * w[i];
    }
    l = sqrt(s);
    for (int i = 0; i < 6; i++)
      v[i] = w[i] / l;
  } while (fabs(l - old) > 1e-10 && ++n < 3000);
  *out = l;
  return n;
}

int main(void) {
  for (int k = 0; k < 30; k++) {
    for (int i = 0; i < 36; i++)
      A[i / 6][i % 6] = uniform(0, 1);
    double l;
    int n = kernel(&l);
    printf("%.17g %d\n", l, n);
  }
}
