// A 48-tap filter on a signal that fades by 120 dB, falls silent, and comes
// back at once. The argument is the level of the signal, whose annotation the
// last run breaks. Train: 0.5. Run: 0.9. Run: 0.002. Run: 0.000003. Run: 700.

#include "../common.h"

enum { Taps = 48, Block = 128 };
static float taps[Taps],
    history[Taps + Block] ANN("scalar(range(-1, 1))"), out[Block];

KERNEL void kernel(void) {
  for (int i = 0; i < Block; i++) {
    float sum = 0;
    for (int k = 0; k < Taps; k++)
      sum += taps[k] * history[i + k];
    out[i] = sum;
  }
  for (int k = 0; k < Taps; k++)
    history[k] = history[Block + k];
}

int main(int argc, char **argv) {
  float level = atof(argv[1]);
  for (int k = 0; k < Taps; k++)
    taps[k] = (0.54f - 0.46f * cosf(6.2831853f * k / (Taps - 1))) / 26;
  for (int block = 0; block < 100; block++) {
    float envelope = block < 70 ? expf(-0.2f * block) : block >= 76;
    for (int i = 0; i < Block; i++)
      history[Taps + i] =
          level * envelope *
          (0.7f * sinf(0.02f * (block * Block + i)) + 0.3f * noise());
    kernel();
    for (int i = 0; i < Block; i += 16)
      printf("%.9g\n", out[i]);
  }
}
