/* Dot product as an OpenMP parallel-for reduction; build with -fopenmp. Tests
 * outlined regions, shared annotated arrays and the merging of partial sums.
 * Host only. Must convert. */
#include <stdint.h>
#include <stdio.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 17094u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}
#define N 512

__attribute__((noinline)) float kernel(const float *a, const float *b) {
  float sum ANN("scalar()") = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(2)
  for (int i = 0; i < N; i++)
    sum += a[i] * b[i];
  return sum;
}

int main(void) {
  float a[N] ANN("scalar(range(0, 2))"), b[N] ANN("scalar(range(0, 5))");
  for (int i = 0; i < N; i++) {
    a[i] = uniform(0, 2);
    b[i] = uniform(0, 5);
  }
  float dot ANN("target('dot') scalar()") = kernel(a, b);
  printf("%.9g\n", dot);
  return 0;
}
