/* Sum over a window whose length is read at run time. Tests that an accumulator
 * is not sized from a guessed number of iterations. */
#include <stdint.h>
#include <stdio.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 53538u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}
static volatile int length = 3000;

__attribute__((noinline)) float kernel(const float *x, int n) {
  float sum ANN("scalar()") = 0;
  for (int i = 0; i < n; i++)
    sum += x[i & 63];
  return sum;
}

int main(void) {
  float x[64] ANN("scalar(range(0, 10))");
  for (int i = 0; i < 64; i++)
    x[i] = uniform(0, 10);
  for (int part = 1; part <= 4; part++) {
    float total ANN("target('total') scalar()") = kernel(x, length / part);
    printf("%.9g\n", total);
  }
  return 0;
}
