// Coulomb counting in float: state of charge from 0, 1 kHz, 5 mA on a 100 A
// shunt.

#include "../common.h"

static volatile int counts = 2;
static float ah ANN("scalar(range(-200, 200) final)");

KERNEL void kernel(float amps ANN("scalar(range(-100, 100))")) {
  ah += amps * (0.001f / 3600);
}

int main(void) {
  for (int i = 1; i <= 50000; i++) {
    kernel(counts * (100.0f / 32768));
    if (i % 10000 == 0)
      printf("%.9g\n", ah);
  }
}
