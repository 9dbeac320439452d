// No annotations; a thermometer's 16-bit word, profiled at 4 C. Train: 64. Run:
// 480.

#include "../common.h"

static volatile int16_t adc;
static float avg;

KERNEL float kernel(void) {
  avg += 0.1f * (adc / 16.0f - avg);
  return 6.112f * expf(17.62f * avg / (243.12f + avg));
}

int main(int argc, char **argv) {
  int c = argc > 1 ? atoi(argv[1]) : 64;
  for (int i = 0; i < 100; i++) {
    adc = c + i % 5;
    float e = kernel();
    if (i % 20 == 19)
      printf("%.9g\n", e);
  }
}
