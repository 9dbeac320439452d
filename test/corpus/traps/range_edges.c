/* Inputs exactly on the ends of range(-1, 1) and range(0, 256). Tests that a
 * power-of-two bound fits, as do -(-1), (-1) * (-1) and a negative difference
 * of two values that are never negative.
 * Must convert. */
#include <stdint.h>
#include <stdio.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile int steps = 4;

__attribute__((noinline)) void kernel(float unit, float level, float *out) {
  float negated ANN("scalar()") = -unit;
  float squared ANN("scalar()") = unit * unit;
  float below ANN("scalar()") = level - 256.0f;
  out[0] = negated;
  out[1] = squared;
  out[2] = level / 256.0f;
  out[3] = below / 256.0f;
  out[4] = unit >= 1.0f ? 1.0f : 0.0f;
}

int main(void) {
  float out[5] ANN("target('out') scalar()");
  for (int i = 0; i <= 4; i++) {
    float unit ANN("scalar(range(-1, 1))") = 2.0f * i / steps - 1.0f;
    float level ANN("scalar(range(0, 256))") = 256.0f * i / steps;
    kernel(unit, level, out);
    for (int k = 0; k < 5; k++)
      printf("%.9g\n", out[k]);
  }
  return 0;
}
