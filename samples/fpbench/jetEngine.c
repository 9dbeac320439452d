// The control law of a jet engine's compressor.

#include "../common/sample.h"

static real formula(real x1, real x2) {
  real d = x1 * x1 + 1;
  real s = (3 * x1 * x1 + 2 * x2 - x1) / d;
  real mirrored = (3 * x1 * x1 - 2 * x2 - x1) / d;
  return x1 + ((2 * x1 * s * (s - 3) + x1 * x1 * (4 * s - 6)) * d +
               3 * x1 * x1 * s + x1 * x1 * x1 + x1 + 3 * mirrored);
}

#define INPUTS(X) X(x1, -5, 5) X(x2, -20, 5)
#define CALL formula(x1, x2)
#include "harness.h"
