// No annotations; a running mean in float, run on the very input that was
// profiled. Train: 1. Run: 1.

#include "../common.h"

static volatile int16_t adc;
static float mean;
static uint32_t n;

KERNEL void kernel(void) {
  float x = adc / 16.0f;
  n++;
  mean += (x - mean) / n;
}

int main(void) {
  for (int i = 1; i <= 400000; i++) {
    adc = 320 + i * 7 % 11;
    kernel();
    if (i <= 5)
      printf("%.9g\n", mean);
  }
}
