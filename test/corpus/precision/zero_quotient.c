// The direction to a beacon. When dx is exactly 0, dy / distance is -1, which
// lies on the edge of a true range.

#include "../common.h"

static float position[2] ANN("scalar(range(-30, 30) final)") = {10, 9};
static float direction[2], gain;

KERNEL void kernel(void) {
  float dx ANN("scalar(range(-50, 50) type(signed 64 57))") = position[0] - 10;
  float dy ANN("scalar(range(-50, 50) type(signed 64 57))") = position[1] - 18;
  float distance = sqrtf(dx * dx + dy * dy);
  float hx ANN("scalar(range(-1, 1))") = dx / distance,
           hy ANN("scalar(range(-1, 1))") = dy / distance;
  direction[0] = hx, direction[1] = hy;
  gain = logf(distance * hy * hy + 1e-20f);
}

int main(void) {
  for (int i = 0; i < 50; i++) {
    kernel();
    printf("%.9g %.9g %.9g\n", direction[0], direction[1], gain);
    position[0] = 10 + readAdc() / 6000.f;
    position[1] = 8 + readAdc() / 3000.f;
  }
}
