// Comparisons whose sides both turn out to be constants.

#include "common.h"

KERNEL float kernel(float Input, float *Floor) {
  float X ANN("scalar(range(0, 0.625))") = Input;
  float Same = X, Nothing = (X - Same) * 0.37F;
  float Least = fminf(X, -0.34F);
  *Floor = Nothing < 1e-4F ? 1e-4F * X : Nothing;
  if (Nothing >= 0.1477F || Least <= -0.76F)
    return expf(X);
  return X * 0.3F;
}

int main(void) {
  for (int I = 0; I < 16; I++) {
    float Floor = 0, Result = kernel(uniform(0, 0.625F), &Floor);
    printf("%.9g %.9g\n", Result, Floor);
  }
}
