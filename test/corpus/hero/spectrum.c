/* A spectrum by the definition, whose angle grows with the index of a loop that
 * the cores share. */
#include "hero-shim.h"
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#define ANN(s) __attribute__((annotate(s)))
enum { Samples = 64, Bins = Samples / 2 };
static volatile uint32_t seed = 4711u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}

static void kernel(float *x, float *level) {
#pragma omp target map(to : x[0 : Samples]) map(from : level[0 : Bins])
  {
    float *near = hero_l1malloc(Samples * sizeof(float));
    hero_memcpy_host2dev(near, x, Samples * sizeof(float));
#pragma omp parallel for
    for (int k = 0; k < Bins; k++) {
      float re = 0, im = 0;
      for (int n = 0; n < Samples; n++) {
        float angle = 6.2831853f * (float)k * (float)n / Samples;
        re += near[n] * cosf(angle);
        im -= near[n] * sinf(angle);
      }
      level[k] = hypotf(re, im) / Samples;
    }
    hero_l1free(near);
  }
}

int main(void) {
  static float x[Samples] ANN("scalar(range(-1, 1))");
  static float level[Bins] ANN("scalar()");
  for (int i = 0; i < Samples; i++)
    x[i] = 0.5f * sinf(0.7f * (float)i) + uniform(-0.3f, 0.3f);
  kernel(x, level);
  for (int k = 0; k < Bins; k++)
    printf("%.9g\n", level[k]);
}
