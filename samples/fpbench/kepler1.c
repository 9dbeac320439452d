// A cubic in four variables from the proof of Kepler's conjecture.

#include "../common/sample.h"

static real formula(real x1, real x2, real x3, real x4) {
  return x1 * x4 * (-x1 + x2 + x3 - x4) + x2 * (x1 - x2 + x3 + x4) +
         x3 * (x1 + x2 - x3 + x4) - x2 * x3 * x4 - x1 * x3 - x1 * x2 - x4;
}

#define INPUTS(X) X(x1, 4, 6.36) X(x2, 4, 6.36) X(x3, 4, 6.36) X(x4, 4, 6.36)
#define CALL formula(x1, x2, x3, x4)
#include "harness.h"
