/* Telemetry frame: an annotated float is sent, and another received, as
 * IEEE-754 bytes through memcpy. Tests that the wire format survives tuning. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 28302u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}

__attribute__((noinline)) uint32_t kernel(float reading, uint32_t gain_word) {
  float gain ANN("scalar(range(0, 4))");
  memcpy(&gain, &gain_word, sizeof gain_word);
  float scaled ANN("scalar()") = reading * gain + 1.0f;
  uint32_t word;
  memcpy(&word, &scaled, sizeof word);
  return word;
}

int main(void) {
  static volatile uint32_t gain_word = 0x40200000u; /* 2.5 */
  for (int i = 0; i < 12; i++) {
    float reading ANN("target('reading') scalar(range(0, 20))") =
        uniform(0, 20);
    uint32_t w = kernel(reading, gain_word);
    printf("%.9g\n", ldexp((w & 0x7fffff) | 0x800000, (int)(w >> 23) - 150));
  }
  return 0;
}
