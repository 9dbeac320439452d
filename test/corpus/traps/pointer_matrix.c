/* Matrix held as an array of malloc'ed rows, with two rows swapped by pointer.
 * Tests that an annotation on a float ** reaches the numbers two loads away.
 * Must convert. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 50282u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}
#define N 6

__attribute__((noinline)) void kernel(float **m, const float *x, float *y) {
  float *first = m[0];
  m[0] = m[N - 1];
  m[N - 1] = first;
  for (int r = 0; r < N; r++) {
    float sum ANN("scalar()") = 0;
    for (int c = 0; c < N; c++)
      sum += m[r][c] * x[c];
    y[r] = sum;
  }
}

int main(void) {
  float **m ANN("scalar(range(-8, 8))") = malloc(N * sizeof *m);
  float x[N] ANN("scalar(range(0, 2))"), y[N] ANN("target('y') scalar()");
  if (!m)
    return 1;
  for (int r = 0; r < N; r++) {
    if (!(m[r] = malloc(N * sizeof **m)))
      return 1;
    for (int c = 0; c < N; c++)
      m[r][c] = uniform(-8, 8);
    x[r] = uniform(0, 2);
  }
  kernel(m, x, y);
  for (int r = 0; r < N; r++) {
    printf("%.9g\n", y[r]);
    free(m[r]);
  }
  free(m);
  return 0;
}
