/* Control case with no trap: an element-wise polynomial, in the same harness as
 * the other programs. A tuner that fails here fails on the harness itself.
 * Must convert. */
#include <stdint.h>
#include <stdio.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 24608u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}

__attribute__((noinline)) void kernel(const float *x, float *y) {
  for (int i = 0; i < 32; i++) {
    float v ANN("scalar()") = x[i];
    y[i] = 0.25f * v * v - 1.5f * v + 0.75f;
  }
}

int main(void) {
  float x[32] ANN("scalar(range(-3, 3))");
  float y[32] ANN("target('y') scalar()");
  for (int i = 0; i < 32; i++)
    x[i] = uniform(-3, 3);
  kernel(x, y);
  for (int i = 0; i < 32; i++)
    printf("%.9g\n", y[i]);
  return 0;
}
