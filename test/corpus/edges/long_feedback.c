// An oscillator and a slow filter over 200,000 steps must not drift.
//
// Host only.

#include "common.h"

KERNEL void kernel(double *X, double *V, double *Mean, int Steps) {
  for (int I = 0; I < Steps; I++) {
    *V -= 0.001 * *X;
    *X += 0.001 * *V;
    *Mean += 1e-4 * (*X * *X - *Mean);
  }
}

int main(void) {
  double X ANN("scalar(range(-2, 2) final)") = 1;
  double V ANN("scalar(range(-2, 2) final)") = 0;
  double Mean ANN("scalar(range(0, 2) final)") = 0;
  for (int Round = 0; Round < 10; Round++) {
    kernel(&X, &V, &Mean, (int)hidden(20000));
    printf("%.12g %.12g %.12g\n", X, V, Mean);
  }
}
