// floor, ceil, round, fmod, fabs, fmin and fmax keep C's meaning on negative
// numbers and on ties.
//
// Must convert.

#include "common.h"

KERNEL void kernel(float X, float *Out) {
  Out[0] = floorf(X);
  Out[1] = ceilf(X);
  Out[2] = roundf(X);
  Out[3] = fmodf(X, 0.75F);
  Out[4] = fabsf(X);
  Out[5] = fminf(X, -0.5F);
  Out[6] = fmaxf(X, -1.25F);
  Out[7] = (float)lroundf(X);
  Out[8] = truncf(X);
}

int main(void) {
  for (int I = -16; I <= 16; I++) {
    float X ANN("scalar(range(-4, 4))") = hidden((float)I * 0.25F);
    float Out[9] ANN("target('out') scalar()");
    kernel(X, Out);
    for (int K = 0; K < 9; K++)
      printf("%.9g ", Out[K]);
    puts("");
  }
}
