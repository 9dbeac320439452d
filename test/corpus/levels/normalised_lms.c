// An adaptive filter that learns an echo, with its step divided by the signal's
// power. The argument is the level of the signal, whose annotation the last run
// breaks. Train: 0.5. Run: 0.9. Run: 0.002. Run: 0.000003. Run: 700.

#include "../common.h"

enum { Taps = 24, Block = 64 };
static float weights[Taps], far[Taps + Block] ANN("scalar(range(-1, 1))"),
    near[Block] ANN("scalar(range(-1, 1))");

KERNEL float kernel(void) {
  float left = 0;
  for (int i = 0; i < Block; i++) {
    float guess = 0, energy = 1e-20f;
    for (int k = 0; k < Taps; k++)
      guess += weights[k] * far[i + k], energy += far[i + k] * far[i + k];
    float miss = near[i] - guess, step = 0.2f * miss / energy;
    for (int k = 0; k < Taps; k++)
      weights[k] += step * far[i + k];
    left += miss * miss;
  }
  return left;
}

int main(int argc, char **argv) {
  float level = atof(argv[1]);
  for (int block = 0; block < 16; block++) {
    for (int k = 0; k < Taps; k++)
      far[k] = far[Block + k];
    for (int i = 0; i < Block; i++)
      far[Taps + i] = level * noise();
    for (int i = 0; i < Block; i++)
      near[i] =
          0.5f * far[i + 20] - 0.3f * far[i + 9] + 0.01f * level * noise();
    float left = kernel();
    printf("%.9g %.9g %.9g\n", left, weights[20], weights[9]);
  }
}
