/* Trimmed mean of signed samples sorted by qsort. Tests a comparator, called by
 * the C library, that reads the annotated array through void pointers. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 89068u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}

static int by_distance_from_two(const void *a, const void *b) {
  float x = *(const float *)a - 2.0f, y = *(const float *)b - 2.0f;
  return (x * x > y * y) - (x * x < y * y);
}

__attribute__((noinline)) float kernel(float *x, int n) {
  qsort(x, n, sizeof *x, by_distance_from_two);
  float sum ANN("scalar()") = 0;
  for (int i = 0; i < 8; i++)
    sum += x[i];
  return sum / 8;
}

int main(void) {
  float x[15] ANN("scalar(range(-10, 10))");
  for (int i = 0; i < 15; i++)
    x[i] = uniform(-10, 10);
  float mean ANN("target('mean') scalar()") = kernel(x, 15);
  printf("%.9g\n", mean);
  for (int i = 0; i < 15; i++)
    printf("%.9g\n", x[i]);
  return 0;
}
