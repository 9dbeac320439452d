// A struct walked as an array, a union, and the bytes of an array summed.

#include "common.h"

typedef struct {
  float Near[2];
  float Far;
} Pose;
typedef union {
  float Real;
  uint32_t Bits;
} Word;

KERNEL float kernel(Pose *P, int Count, const float *Frame, unsigned *Sum) {
  float *Flat = (float *)P;
  for (int I = 0; I < Count; I++)
    Flat[I] *= 0.5F;
  for (size_t I = 0; I < 4 * sizeof *Frame; I++)
    *Sum += ((const unsigned char *)Frame)[I];
  Word W = {.Real = P->Far};
  W.Bits ^= 0x80000000U;
  return W.Real;
}

int main(void) {
  for (int I = 0; I < 8; I++) {
    Pose P ANN("struct[scalar(range(-1, 1)), scalar(range(0, 900))]") = {
        {uniform(-1, 1), uniform(-1, 1)}, uniform(0, 900)};
    float Frame[4] ANN("scalar(range(0, 8))") = {1.5F, (float)I, 0.1F, 7};
    unsigned Sum = 0;
    float Negated = kernel(&P, (int)hidden(3), Frame, &Sum);
    printf("%.9g %.9g %.9g %u\n", P.Near[1], P.Far, Negated, Sum);
  }
}
