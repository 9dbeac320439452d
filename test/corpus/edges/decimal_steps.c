// Decimal fractions that float rounds onto a whole number or a threshold, and a
// loop that counts in them.

#include "common.h"

KERNEL int kernel(float X, int *Above, int *Equal) {
  *Above = X * 10.0F > 7.0F;
  *Equal = X == 0.3F;
  return (int)(X * 10.0F);
}

int main(void) {
  static const float Tenths[] = {0.1F, 0.2F, 0.3F, 0.4F, 0.5F,
                                 0.6F, 0.7F, 0.8F, 0.9F};
  int Steps = 0;
  for (float T ANN("scalar(range(0, 2) final)") = 0; T < 1; T += 0.01F)
    Steps++;
  for (int I = 0; I < 9; I++) {
    float X ANN("scalar(range(0, 100))") = hidden(Tenths[I]);
    int Above = 0, Equal = 0;
    int Whole = kernel(X, &Above, &Equal);
    printf("%d %d %d %d\n", Whole, Above, Equal, Steps);
  }
}
