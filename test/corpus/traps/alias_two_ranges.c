/* One pointer that, at run time, reads and writes either a millivolt array or a
 * pascal array. Tests that memory reached through it has a consistent format.
 */
#include <stdint.h>
#include <stdio.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 35379u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}
static volatile int channel = 1;

__attribute__((noinline)) void kernel(float *small, float *large, int which) {
  float *p = which ? large : small;
  for (int i = 0; i < 15; i++)
    p[i] = 0.5f * (p[i] + p[i + 1]);
}

int main(void) {
  float small[16] ANN("target('small') scalar(range(-0.01, 0.01))");
  float large[16] ANN("target('large') scalar(range(-100000, 100000))");
  for (int i = 0; i < 16; i++) {
    small[i] = uniform(-0.009f, 0.009f);
    large[i] = uniform(-90000, 90000);
  }
  kernel(small, large, channel);
  kernel(small, large, !channel);
  for (int i = 0; i < 16; i++)
    printf("%.9g %.9g\n", small[i] * 100.0, large[i] / 100000.0);
  return 0;
}
