// The spectrum of complex noise.

#include "fft.h"

enum { Points = SIZE(512, 16384) };

KERNEL void kernel(const real *signal, real *spectrum) {
  transform(signal, spectrum, Points);
}

static real samples[2 * Points] RANGE(-1, 1);
static real spectrum[2 * Points] TARGET_FINAL(spectrum, -SIZE(150, 1000),
                                              SIZE(150, 1000));

int main(void) {
  FILL(samples, -1, 1);
  MEASURE(kernel(samples, spectrum));
  PRINT(spectrum);
  return 0;
}
