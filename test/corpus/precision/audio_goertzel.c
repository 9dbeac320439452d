// Goertzel power of a -60 dBFS tone.

#include "../common.h"

static volatile float level = 1e-3f;

KERNEL float kernel(const float *x) {
  float s1 ANN("scalar(range(-300, 300) final)") = 0,
           s2 ANN("scalar(range(-300, 300) final)") = 0;
  for (int i = 0; i < 205; i++) {
    float s = x[i] + 1.7077378f * s1 - s2;
    s2 = s1;
    s1 = s;
  }
  return s1 * s1 + s2 * s2 - 1.7077378f * s1 * s2;
}

int main(void) {
  static float x[205] ANN("scalar(range(-1, 1))");
  for (int k = 0; k < 4; k++) {
    for (int i = 0; i < 205; i++)
      x[i] = level * sin(6.283185307 * 697 * i / 8000 + k);
    printf("%.9g\n", kernel(x));
  }
}
