// A point's angle, in degrees.

#include "../common/sample.h"

static real formula(real x, real y) { return MATH(atan)(y / x) * (180 / PI); }

#define INPUTS(X) X(x, 1, 100) X(y, 1, 100)
#define CALL formula(x, y)
#include "harness.h"
