// Gaussian elimination of a 6x6 Hilbert system in double. Right: all ones.

#include "../common.h"

static double A[6][6] ANN("scalar(range(-2, 2) final)"),
    b[6] ANN("scalar(range(-4, 4) final)"),
    x[6] ANN("scalar(range(-1000, 1000) final)");
static volatile int one = 1;

KERNEL void kernel(void) {
  for (int k = 0; k < 6; k++)
    for (int i = k + 1; i < 6; i++) {
      double f = A[i][k] / A[k][k];
      for (int j = k; j < 6; j++)
        A[i][j] -= f * A[k][j];
      b[i] -= f * b[k];
    }
  for (int i = 5; i >= 0; i--) {
    double s = b[i];
    for (int j = i + 1; j < 6; j++)
      s -= A[i][j] * x[j];
    x[i] = s / A[i][i];
  }
}

int main(void) {
  for (int i = 0; i < 6; i++) {
    b[i] = 0;
    for (int j = 0; j < 6; j++) {
      A[i][j] = 1.0 / (i + j + one);
      b[i] += A[i][j];
    }
  }
  kernel();
  for (int i = 0; i < 6; i++)
    printf("%.17g\n", x[i]);
}
