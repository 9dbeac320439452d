// Heavy work happens only in an alarm that never fires. Right: no slower than
// float.

#include "../common.h"

static volatile float in[8], out;
static volatile int alarm_on;

KERNEL void kernel(void) {
  float x[8] ANN("scalar(range(-10, 10))");
  for (int i = 0; i < 8; i++)
    x[i] = in[i];
  if (alarm_on) {
    float s = 0;
    for (int i = 0; i < 8; i++)
      s += sinf(x[i]) * expf(x[7 - i] / 10);
    out = s;
  } else
    out = x[0];
}

int main(void) {
  for (int k = 0; k < 8; k++) {
    for (int i = 0; i < 8; i++)
      in[i] = uniform(-10, 10);
    kernel();
    printf("%.9g\n", out);
  }
}
