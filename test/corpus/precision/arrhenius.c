// A reaction rate at room temperature, range [250, 1000] K.

#include "../common.h"

static volatile double T = 293;

KERNEL double kernel(double t ANN("scalar(range(250, 1000))")) {
  return 1e13 * exp(-100000 / (8.314 * t));
}

int main(void) {
  for (int i = 0; i < 8; i++)
    printf("%.17g\n", kernel(T + i));
}
