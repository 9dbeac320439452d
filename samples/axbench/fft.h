// The radix-2 Cooley-Tukey transform.

#ifndef SAMPLES_AXBENCH_FFT_H
#define SAMPLES_AXBENCH_FFT_H

#include "../common/sample.h"

/// Real and imaginary parts alternate. As in AxBench, each butterfly computes
/// its own twiddle factor. `points` is a power of two.
static inline void transform(const real *signal, real *spectrum, int points) {
  for (int i = 0; i < points; i++) {
    int reversed = 0;
    for (int bit = 1; bit < points; bit *= 2)
      reversed = 2 * reversed + ((i & bit) != 0);
    spectrum[2 * reversed] = signal[2 * i];
    spectrum[2 * reversed + 1] = signal[2 * i + 1];
  }
  for (int half = 1; half < points; half *= 2)
    for (int start = 0; start < points; start += 2 * half)
      for (int k = 0; k < half; k++) {
        real angle = -PI * (real)k / (real)half;
        real c = MATH(cos)(angle), s = MATH(sin)(angle);
        real *even = spectrum + 2 * (start + k), *odd = even + 2 * half;
        real re = odd[0] * c - odd[1] * s, im = odd[0] * s + odd[1] * c;
        odd[0] = even[0] - re;
        odd[1] = even[1] - im;
        even[0] += re;
        even[1] += im;
      }
}

#endif // SAMPLES_AXBENCH_FFT_H
