// Divides by values that are nearly always small for their range, so the fast
// path fails. Right: no slower than float.

#include "../common.h"

static volatile float size = 1e-5f;
static float a[200] ANN("scalar(range(-100, 100))"),
    b[200] ANN("scalar(range(-100, 100))"), o[200];

KERNEL void kernel(void) {
  for (int i = 0; i < 200; i++)
    o[i] = a[i] / (b[i] * 3);
}

int main(void) {
  for (int i = 0; i < 200; i++) {
    a[i] = uniform(-1, 1);
    b[i] = size * uniform(0.5, 1);
  }
  kernel();
  for (int i = 0; i < 8; i++)
    printf("%.9g\n", o[i]);
}
