// An integrator is stored and then clamped to its annotated range. Right: no
// stop.

#include "../common.h"

static float integral ANN("scalar(range(-100, 100) final)");

KERNEL float kernel(float e ANN("scalar(range(-500, 500))")) {
  integral += e * 0.1f;
  if (integral > 100)
    integral = 100;
  else if (integral < -100)
    integral = -100;
  return 2 * e + integral;
}

int main(void) {
  for (int i = 0; i < 12; i++)
    printf("%.9g\n", kernel(uniform(200, 500)));
}
