// The second control law for a rigid body's angular velocity.

#include "../common/sample.h"

static real formula(real x1, real x2, real x3) {
  return 2 * x1 * x2 * x3 + 3 * x3 * x3 - x2 * x1 * x2 * x3 + 3 * x3 * x3 - x2;
}

#define INPUTS(X) X(x1, -15, 15) X(x2, -15, 15) X(x3, -15, 15)
#define CALL formula(x1, x2, x3)
#include "harness.h"
