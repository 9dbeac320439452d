// No annotations; profiled on one legitimate input and run on another. Train:
// 100. Run: 4000.

#include "../common.h"

static float x[4096];

KERNEL float kernel(int n) {
  float s = 0;
  for (int i = 0; i < n; i++)
    s += x[i] * x[i];
  return sqrtf(s / n);
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 100;
  for (int i = 0; i < n; i++)
    x[i] = uniform(1, 2);
  printf("%.9g\n", kernel(n));
}
