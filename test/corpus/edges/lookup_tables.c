// Interpolation in constant tables with uneven steps. One has a step of zero,
// and one is changed while the program runs.

#include "common.h"

static const float Speeds[] = {0, 1000, 1500, 2200, 3000, 4200, 5500, 7000};
static const float Steps[] = {0, 0, 2000, 2000, 3500, 5000, 6000, 7000};
static float Learnt[] = {0, 900, 1800, 2700, 3600, 4500, 5400, 7000};
static const float Flow[] = {30, 34, 38, 42, 45, 47, 46, 44};

static inline float lookUp(const float *Axis, int I, float X) {
  return Flow[I] +
         (Flow[I + 1] - Flow[I]) * (X - Axis[I]) / (Axis[I + 1] - Axis[I]);
}

KERNEL void kernel(float X, int I, float *Out) {
  Out[0] = lookUp(Speeds, I, X);
  Out[1] = lookUp(Steps, I, X);
  Out[2] = lookUp(Learnt, I, X);
}

int main(void) {
  for (int N = 0; N < 28; N++) {
    float X ANN("scalar(range(0, 7000))") = uniform(1, 7000), Out[3];
    if (N == 14)
      Learnt[3] = Learnt[4] - hidden(2);
    kernel(X, (int)hidden((float)(N % 7)), Out);
    printf("%.9g %.9g %.9g\n", Out[0], Out[1], Out[2]);
  }
}
