// No annotations; profiled on one legitimate input and run on another. Train:
// 0.3. Run: 0.0003.

#include "../common.h"

static float x[256];

KERNEL float kernel(void) {
  float s = 0;
  for (int i = 0; i < 256; i++)
    s += x[i] * x[i];
  return s / 256;
}

int main(int argc, char **argv) {
  double a = argc > 1 ? atof(argv[1]) : 0.3;
  for (int k = 0; k < 6; k++) {
    for (int i = 0; i < 256; i++)
      x[i] = a * uniform(-1, 1);
    printf("%.9g\n", kernel());
  }
}
