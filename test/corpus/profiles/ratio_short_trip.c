// No annotations; profiled on one legitimate input and run on another. Train:
// 20. Run: 2.

#include "../common.h"

KERNEL float kernel(float km, float litres) {
  return 100 * litres / km + 0.01f * litres * km;
}

int main(int argc, char **argv) {
  double lo = argc > 1 ? atof(argv[1]) : 20;
  for (int i = 0; i < 40; i++) {
    float r = kernel(uniform(lo, 2 * lo), uniform(1, 3));
    if (i % 8 == 0)
      printf("%.9g\n", r);
  }
}
