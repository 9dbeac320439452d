// A scale's 24-bit readings less their tare. Float subtracts them exactly.

#include "../common.h"

static volatile float reading;

KERNEL float kernel(float gross ANN("scalar(range(0, 2e9))"),
                    float tare ANN("scalar(range(0, 2e9))")) {
  float grams = (gross - tare) * 0.01f;
  return grams + 1e-4f * grams * grams;
}

int main(void) {
  for (int i = 0; i < 40; i++) {
    reading = 8123457 + 37 * i;
    float gross = reading;
    reading = 8123401;
    printf("%.9g\n", kernel(gross, reading));
  }
}
