/* Smoothing of a grid whose size is known only at run time. Tests annotated
 * variable-length arrays, as locals and as a two-dimensional parameter.
 * Must convert. */
#include <stdint.h>
#include <stdio.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 92359u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}
static volatile int size = 7;

__attribute__((noinline)) void kernel(int n, float grid[n][n], float *out) {
  float diagonal[n] ANN("scalar()");
  for (int i = 0; i < n; i++)
    diagonal[i] = grid[i][i] - 0.5f * grid[i][n - 1 - i];
  for (int i = 0; i < n; i++)
    out[i] = 0.5f * (diagonal[i] + diagonal[(i + 1) % n]);
}

int main(void) {
  int n = size;
  float grid[n][n] ANN("scalar(range(-30, 30))");
  float out[n] ANN("target('out') scalar()");
  for (int r = 0; r < n; r++)
    for (int c = 0; c < n; c++)
      grid[r][c] = uniform(-30, 30);
  kernel(n, grid, out);
  for (int i = 0; i < n; i++)
    printf("%.9g\n", out[i]);
  return 0;
}
