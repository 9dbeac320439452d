// A kWh register in double (0-100000) restored from flash, 1 kW of 20 kW,
// updated at 50 Hz. Right: 0.556 kWh more.

#include "../common.h"

static volatile double stored = 12345.6;
static volatile int watts = 1000;
static double kwh ANN("scalar(range(0, 100000) final)");

KERNEL void kernel(double w ANN("scalar(range(0, 20000))")) {
  kwh += w * (0.02 / 3.6e6);
}

int main(void) {
  kwh = stored;
  for (int i = 1; i <= 100000; i++) {
    kernel(watts);
    if (i % 20000 == 0)
      printf("%.17g\n", kwh - stored);
  }
}
