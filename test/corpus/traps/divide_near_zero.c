/* Resistance from voltage and a signed current that comes within 2 mA of zero.
 * Tests the range and precision of a quotient whose divisor's range spans zero.
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 98255u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}

__attribute__((noinline)) float kernel(float volts, float amps) {
  if (fabsf(amps) < 0.001f)
    return 0;
  return volts / amps;
}

int main(void) {
  static const float currents[8] = {2.0f,   -0.5f, 0.01f,   -0.004f,
                                    0.002f, 0.0f,  -0.002f, 0.05f};
  for (int i = 0; i < 16; i++) {
    float volts ANN("scalar(range(0, 12))") = uniform(6, 12);
    float amps ANN("scalar(range(-2, 2))") = currents[i % 8];
    float ohms ANN("target('ohms') scalar()") = kernel(volts, amps);
    printf("%.9g\n", ohms);
  }
  return 0;
}
