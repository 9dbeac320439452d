// The nearest of some points that lie close together in a wide range, by
// distances that are only compared. The points come from one flat table whose
// columns differ in size. Must convert.

#include <math.h>
#include <stdio.h>

#define RANGE(text) __attribute__((annotate("scalar(range(" text "))")))

enum { Points = 40, Queries = 60 };
static const float table[] = {0.013f, 9000, 0.002f, 7000,
                              0.021f, 8500, 0.008f, 6100};
static float xs[Points] RANGE("-100, 100"), ys[Points] RANGE("-100, 100");
static float qx[Queries] RANGE("-100, 100"), qy[Queries] RANGE("-100, 100");
static float distances[Queries];
static int nearest[Queries], neighbours[Queries];

__attribute__((noinline)) void kernel(void) {
  for (int q = 0; q < Queries; q++) {
    float least = 300;
    for (int p = 0; p < Points; p++) {
      float dx = xs[p] - qx[q], dy = ys[p] - qy[q];
      float distance = sqrtf(dx * dx + dy * dy);
      neighbours[q] += distance <= 0.00731f;
      if (distance < least) {
        least = distance;
        nearest[q] = p;
      }
    }
    distances[q] = least;
  }
}

static float draw(void) {
  static volatile unsigned seed = 11;
  seed = seed * 1664525u + 1013904223u;
  return (float)(seed >> 8) * 0x1p-24f;
}

int main(void) {
  static volatile int rows = 4;
  for (int p = 0; p < Points; p++) {
    xs[p] = table[2 * (p % rows)] * draw();
    ys[p] = 200 * draw() / table[2 * (p % rows) + 1];
  }
  for (int q = 0; q < Queries; q++) {
    qx[q] = 0.02f * draw();
    qy[q] = 0.02f * draw();
  }
  kernel();
  for (int q = 0; q < Queries; q++)
    printf("%d %d %.7g\n", nearest[q], neighbours[q], distances[q]);
  return 0;
}
