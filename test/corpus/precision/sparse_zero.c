// Mixes channels that are silent (all zero). Right: no slower than float.

#include "../common.h"

static volatile float in[128], out[64];

KERNEL void kernel(void) {
  for (int i = 0; i < 64; i++) {
    float a ANN("scalar(range(-1, 1))") = in[i],
            b ANN("scalar(range(-1, 1))") = in[64 + i];
    out[i] = a * b;
  }
}

int main(void) {
  kernel();
  for (int i = 0; i < 4; i++)
    printf("%.9g\n", out[i]);
}
