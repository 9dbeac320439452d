/* Matrix-vector product streamed through L1 with double buffering, then a sine.
 * Tests mapped arrays, asynchronous DMA, L1 buffers, a captured double and a
 * table. */
#include "hero-shim.h"
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#define ANN(s) __attribute__((annotate(s)))
enum { Rows = 256, Cols = 128, Tile = 32 };
static volatile uint32_t seed = 4711u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}

static void kernel(float *a, float *x, float *y, double gain) {
#pragma omp target map(to : a[0 : Rows * Cols], x[0 : Cols])                   \
    map(from : y[0 : Rows])
  {
    float *xs = hero_l1malloc(Cols * sizeof(float));
    float *ys = hero_l1malloc(Rows * sizeof(float));
    float *tiles = hero_l1malloc(2 * Tile * Cols * sizeof(float));
    hero_memcpy_host2dev(xs, x, Cols * sizeof(float));
    hero_dma_job_t job =
        hero_memcpy_host2dev_async(tiles, a, Tile * Cols * sizeof(float));
    for (int t = 0; t < Rows / Tile; t++) {
      float *tile = tiles + t % 2 * Tile * Cols;
      hero_dma_wait(job);
      if (t + 1 < Rows / Tile)
        job = hero_memcpy_host2dev_async(tiles + (t + 1) % 2 * Tile * Cols,
                                         a + (t + 1) * Tile * Cols,
                                         Tile * Cols * sizeof(float));
#pragma omp parallel for
      for (int i = 0; i < Tile; i++) {
        float sum = 0;
        for (int j = 0; j < Cols; j++)
          sum += tile[i * Cols + j] * xs[j];
        ys[t * Tile + i] = sinf((float)gain * sum);
      }
    }
    hero_memcpy_dev2host(y, ys, Rows * sizeof(float));
    hero_l1free(tiles);
    hero_l1free(ys);
    hero_l1free(xs);
  }
}

static float a[Rows * Cols] ANN("scalar(range(-1, 1))");
static float x[Cols] ANN("scalar(range(-1, 1))");
static float y[Rows] ANN("target('y') scalar()");

int main(void) {
  for (int i = 0; i < Rows * Cols; i++)
    a[i] = uniform(-1, 1);
  for (int j = 0; j < Cols; j++)
    x[j] = uniform(-1, 1);
  double gain ANN("scalar(range(0, 1))") = uniform(0.2f, 0.3f);
  kernel(a, x, y, gain);
  for (int i = 0; i < Rows; i++)
    printf("%.9g\n", y[i]);
  return 0;
}
