/* Delay line kept with memset, memmove and memcpy, fed from a buffer with a
 * narrower range. Tests that byte copies between formats are not taken as is.
 */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 86376u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}

__attribute__((noinline)) void kernel(float *history, const float *fresh) {
  memmove(history + 4, history, 12 * sizeof *history);
  memcpy(history, fresh, 4 * sizeof *history);
  for (int i = 4; i < 8; i++)
    history[i] *= 3.0f;
}

int main(void) {
  float fresh[4] ANN("scalar(range(-1, 1))");
  float history[16] ANN("target('history') scalar(range(-50, 50) final)");
  float logged[16];
  memset(history, 0, sizeof history);
  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < 4; i++)
      fresh[i] = uniform(-1, 1);
    kernel(history, fresh);
  }
  memcpy(logged, history, sizeof logged);
  for (int i = 0; i < 16; i++)
    printf("%.9g %.9g\n", history[i], logged[i]);
  return 0;
}
