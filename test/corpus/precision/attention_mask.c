// Softmax with -1e9 as the mask, as in every transformer.

#include "../common.h"

static volatile float in;
static float z[16] ANN("scalar(range(-1e9, 30))"), p[16];

KERNEL void kernel(void) {
  float m = z[0], s = 0;
  for (int i = 1; i < 16; i++)
    m = fmaxf(m, z[i]);
  for (int i = 0; i < 16; i++)
    s += p[i] = expf(z[i] - m);
  for (int i = 0; i < 16; i++)
    p[i] /= s;
}

int main(void) {
  for (int k = 0; k < 20; k++) {
    for (int i = 0; i < 16; i++) {
      in = i < 8 ? uniform(-3, 3) : -1e9f;
      z[i] = in;
    }
    kernel();
  }
  for (int i = 0; i < 9; i++)
    printf("%.9g\n", p[i]);
}
