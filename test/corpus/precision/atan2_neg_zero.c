// Heading from atan2(-y, x) for a vector on the negative x axis. Right: -180,
// as in float.

#include "../common.h"

static volatile int raw_x = -300, raw_y = 0;

KERNEL float kernel(float x ANN("scalar(range(-2048, 2048))"),
                    float y ANN("scalar(range(-2048, 2048))")) {
  return atan2f(-y, x) * 57.29578f;
}

int main(void) {
  for (int i = -1; i <= 1; i++)
    printf("%.9g\n", kernel(raw_x, raw_y + i));
}
