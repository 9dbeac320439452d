// Maxwell's equations in two dimensions by finite differences in time, driven
// from the top edge.

#include "../common/sample.h"

enum { Steps = SIZE(20, 100), NX = SIZE(20, 200), NY = SIZE(30, 240) };

KERNEL void kernel(real ex[NX][NY], real ey[NX][NY], real hz[NX][NY],
                   real source[Steps]) {
  for (int t = 0; t < Steps; t++) {
    for (int j = 0; j < NY; j++)
      ey[0][j] = source[t];
    for (int i = 1; i < NX; i++)
      for (int j = 0; j < NY; j++)
        ey[i][j] -= R(0.5) * (hz[i][j] - hz[i - 1][j]);
    for (int i = 0; i < NX; i++)
      for (int j = 1; j < NY; j++)
        ex[i][j] -= R(0.5) * (hz[i][j] - hz[i][j - 1]);
    for (int i = 0; i < NX - 1; i++)
      for (int j = 0; j < NY - 1; j++)
        hz[i][j] -=
            R(0.7) * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
  }
}

static real source[Steps] RANGE(-1, 1);
static real ex[NX][NY] TARGET_FINAL(ex, -SIZE(40, 250), SIZE(40, 250));
static real ey[NX][NY] TARGET_FINAL(ey, -SIZE(40, 250), SIZE(40, 250));
static real hz[NX][NY] TARGET_FINAL(hz, -SIZE(40, 250), SIZE(40, 250));

int main(void) {
  FILL(source, -1, 1);
  FILL(ex, -1, 1);
  FILL(ey, -1, 1);
  FILL(hz, -1, 1);
  MEASURE(kernel(ex, ey, hz, source));
  PRINT(ex);
  PRINT(ey);
  PRINT(hz);
  return 0;
}
