/* Pairwise summation by recursion. Tests that a range which doubles at each
 * level is not taken from the first level alone. */
#include <stdint.h>
#include <stdio.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 22293u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}

__attribute__((noinline)) float kernel(const float *x, int n) {
  if (n == 1)
    return x[0];
  float left ANN("scalar()") = kernel(x, n / 2);
  float right ANN("scalar()") = kernel(x + n / 2, n - n / 2);
  return left + right;
}

int main(void) {
  float x[200] ANN("scalar(range(0, 3))");
  for (int i = 0; i < 200; i++)
    x[i] = uniform(0, 3);
  for (int n = 50; n <= 200; n += 50) {
    float sum ANN("target('sum') scalar()") = kernel(x, n);
    printf("%.9g\n", sum);
  }
  return 0;
}
