// A buffer that was passed to an annotated parameter is then used for larger
// numbers. Must convert.

#include "common.h"

KERNEL static float kernel(const float *Samples ANN("scalar(range(-1, 1))")) {
  float Energy = 0;
  for (int I = 0; I < 32; ++I)
    Energy += Samples[I] * Samples[I];
  return Energy;
}

int main(void) {
  float Buffer[32];
  for (int Round = 0; Round < 3; ++Round) {
    for (int I = 0; I < 32; ++I)
      Buffer[I] = uniform(-1, 1);
    float Energy = kernel(Buffer);
    for (int I = 0; I < 32; ++I)
      Buffer[I] = uniform(100, 900);
    for (int I = 0; I < 32; ++I)
      printf("%.7g %.7g\n", Energy, Buffer[I * 7 % 32]);
  }
}
