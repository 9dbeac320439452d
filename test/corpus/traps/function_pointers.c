/* Sensor conversions picked from a table of function pointers. Tests indirect
 * calls that take annotated data by pointer and return very different ranges.
 * Must convert. */
#include <stdint.h>
#include <stdio.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 90156u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}

static float halve(const float *v) { return 0.5f * *v; }
static float cube(const float *v) { return *v * *v * *v; }
static float offset(const float *v) { return *v - 40.0f; }
static float (*const convert[3])(const float *) = {halve, cube, offset};

__attribute__((noinline)) void kernel(const float *x, float *y, int first) {
  for (int i = 0; i < 12; i++)
    y[i] = convert[(first + i) % 3](&x[i]) + x[i];
}

int main(void) {
  static volatile int first = 1;
  float x[12] ANN("scalar(range(-5, 5))");
  float y[12] ANN("target('y') scalar()");
  for (int i = 0; i < 12; i++)
    x[i] = uniform(-5, 5);
  kernel(x, y, first);
  for (int i = 0; i < 12; i++)
    printf("%.9g\n", y[i]);
  return 0;
}
