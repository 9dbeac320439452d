// No annotations; profiled on one legitimate input and run on another. Train:
// 22. Run: 30.

#include "../common.h"

static float integ, prev, temp = 20;

KERNEL float kernel(float set, float t) {
  float e = set - t;
  integ += e * 0.1f;
  float u = 2 * e + 0.5f * integ + 0.1f * (e - prev) / 0.1f;
  prev = e;
  return fminf(100, fmaxf(0, u));
}

int main(int argc, char **argv) {
  float set = argc > 1 ? atof(argv[1]) : 22;
  for (int i = 0; i < 500; i++) {
    temp += 0.02f * kernel(set, temp) - 0.01f * (temp - 20);
    if (i % 100 == 0)
      printf("%.9g\n", temp);
  }
}
