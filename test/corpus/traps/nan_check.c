/* Average that skips readings marked missing with NaN; every number is in
 * range. Tests that isnan and x != x still see the marker, or that the data
 * stay float. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 19018u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}

__attribute__((noinline)) float kernel(const float *x, int *missing) {
  float sum ANN("scalar()") = 0;
  int valid = 0;
  for (int i = 0; i < 16; i++) {
    *missing += x[i] != x[i];
    if (isnan(x[i]))
      continue;
    sum += x[i];
    valid++;
  }
  return valid ? sum / valid : 0;
}

int main(void) {
  float x[16] ANN("scalar(range(10, 40))");
  for (int gap = 2; gap < 6; gap++) {
    int missing = 0;
    for (int i = 0; i < 16; i++)
      x[i] = i % gap ? uniform(10, 40) : NAN;
    float mean ANN("target('mean') scalar()") = kernel(x, &missing);
    printf("%.9g %.9g\n", mean, (double)missing);
  }
  return 0;
}
