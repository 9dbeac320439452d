// A 20 Hz low-pass at 48 kHz, in double, on steps with noise. Tests that
// rounding in the feedback, which the poles amplify 150000 times, stays under
// 2^-16 of the output.

#include "../common.h"

static double in1 ANN("scalar(range(-1, 1))"), in2 ANN("scalar(range(-1, 1))");
static double out1 ANN("scalar(range(-2, 2) final)"), out2
    ANN("scalar(range(-2, 2) final)");

KERNEL double kernel(double in ANN("scalar(range(-1, 1))")) {
  double out = 1.7103058e-6 * (in + 2 * in1 + in2) + 1.99629760177 * out1 -
               0.99630444299 * out2;
  in2 = in1, in1 = in, out2 = out1, out1 = out;
  return out;
}

int main(void) {
  uint32_t seed = 1;
  for (int i = 0; i < 40000; i++) {
    seed = seed * 1664525 + 1013904223;
    double out =
        kernel((i < 20000 ? 0.5 : -0.25) + (int16_t)(seed >> 16) / 131072.0);
    if (i % 1000 == 999)
      printf("%.17g\n", out);
  }
  return 0;
}
