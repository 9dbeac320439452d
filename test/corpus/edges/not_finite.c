// A quotient, a root and a logarithm that really give infinities and NaNs.

#include "common.h"

KERNEL void kernel(float X, float *Out) {
  Out[0] = 1 / X;
  Out[1] = isnan(sqrtf(X)) ? -1 : sqrtf(X);
  Out[2] = logf(fabsf(X));
}

int main(void) {
  for (int I = -2; I <= 2; I++) {
    float X ANN("scalar(range(-2, 2))") = hidden((float)I);
    float Out[3] ANN("scalar()");
    kernel(X, Out);
    printf("%.9g %.9g %.9g\n", Out[0], Out[1], Out[2]);
  }
}
