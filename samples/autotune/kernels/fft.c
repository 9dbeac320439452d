#include "../../axbench/fft.h"

void fft(const real *signal RANGE(-1, 1),
         real *spectrum TARGET_FINAL(spectrum, -8192, 8192),
         int points RANGE(2, 1048576)) {
  transform(signal, spectrum, points);
}
