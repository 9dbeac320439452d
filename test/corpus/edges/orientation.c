// The sign of a volume, whose corners are annotated a hundred times too
// generously, and a unit vector that is used again. Must convert unguarded.

#include "common.h"

KERNEL static float kernel(const float *P ANN("scalar(range(-100, 100))"),
                           float *Cosine) {
  float A[3], B[3], Normal[3];
  for (int I = 0; I < 3; ++I) {
    A[I] = P[3 + I] - P[I];
    B[I] = P[6 + I] - P[I];
  }
  for (int I = 0; I < 3; ++I)
    Normal[I] =
        A[(I + 1) % 3] * B[(I + 2) % 3] - A[(I + 2) % 3] * B[(I + 1) % 3];
  float Length = sqrtf(A[0] * A[0] + A[1] * A[1] + A[2] * A[2]);
  *Cosine = Length > 1e-3F ? A[0] / Length * 0.6F + A[1] / Length * 0.8F : 0;

  float Above = 0, Below = 0;
  for (int I = 0; I < 3; ++I) {
    Above += Normal[I] * (P[9 + I] - P[I]);
    Below += Normal[I] * (P[12 + I] - P[I]);
  }
  return Above * Below > 0 ? 1 : -1;
}

int main(void) {
  for (int Round = 0; Round < 200; ++Round) {
    float Corners[15], Cosine;
    for (int I = 0; I < 15; ++I)
      Corners[I] = hidden(uniform(-0.5F, 0.5F));
    float Side = kernel(Corners, &Cosine);
    printf("%g %.7g\n", Side, Cosine);
  }
}
