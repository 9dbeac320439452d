// A quadratic calibration of 12-bit counts, coefficients from EEPROM in one
// array.

#include "../common.h"

static volatile float stored[3] = {-40.2f, 3.9e-2f, -1.1e-6f};
static float coef[3] ANN("scalar(range(-100, 100))");

KERNEL float kernel(int raw ANN("scalar(range(0, 4095))")) {
  float x = raw;
  return (coef[2] * x + coef[1]) * x + coef[0];
}

int main(void) {
  for (int i = 0; i < 3; i++)
    coef[i] = stored[i];
  for (int i = 0; i < 100; i++) {
    float v = kernel((int)uniform(0, 4095));
    if (i % 10 == 0)
      printf("%.9g\n", v);
  }
}
