// A smoother on a 12-bit reading, with a factor that is set at run time and may
// be as small as 1e-4. Tests that it reaches a steady input from below.

#include "../common.h"

static float level ANN("scalar(range(0, 4095) final)");
static volatile float factor = 1e-4f, readings[] = {3, 30, 100};

KERNEL void kernel(float reading ANN("scalar(range(0, 4095))"),
                   float alpha ANN("scalar(range(0.0001, 1))")) {
  level += alpha * (reading - level);
}

int main(void) {
  for (int r = 0; r < 3; r++) {
    level = 0;
    for (int i = 0; i < 200000; i++)
      kernel(readings[r], factor);
    printf("%.9g\n", level);
  }
  return 0;
}
