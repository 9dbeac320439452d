// A 20 Hz high-pass at 48 kHz on audio at -60 dBFS.

#include "../common.h"

static volatile float level = 1e-3f;
static float x1 ANN("scalar(range(-1, 1))"), x2 ANN("scalar(range(-1, 1))"),
    y1_ ANN("scalar(range(-4, 4) final)"),
    y2_ ANN("scalar(range(-4, 4) final)");

KERNEL float kernel(float x ANN("scalar(range(-1, 1))")) {
  float y = 0.99815051f * x - 1.99630102f * x1 + 0.99815051f * x2 +
            1.99629760f * y1_ - 0.99630444f * y2_;
  x2 = x1;
  x1 = x;
  y2_ = y1_;
  y1_ = y;
  return y;
}

int main(void) {
  for (int i = 0; i < 20000; i++) {
    float y = kernel(level * sin(0.05 * i));
    if (i > 15000 && i % 300 == 0)
      printf("%.9g\n", y);
  }
}
