// A quadratic from the proof of Kepler's conjecture.

#include "../common/sample.h"

static real formula(real x1, real x2, real x3, real x4, real x5, real x6) {
  return x2 * x5 + x3 * x6 - x2 * x3 - x5 * x6 +
         x1 * (-x1 + x2 + x3 - x4 + x5 + x6);
}

#define INPUTS(X)                                                              \
  X(x1, 4, 6.36)                                                               \
  X(x2, 4, 6.36) X(x3, 4, 6.36) X(x4, 4, 6.36) X(x5, 4, 6.36) X(x6, 4, 6.36)
#define CALL formula(x1, x2, x3, x4, x5, x6)
#include "harness.h"
