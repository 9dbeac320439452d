// A point's distance from the origin.

#include "../common/sample.h"

static real formula(real x, real y) { return MATH(sqrt)(x * x + y * y); }

#define INPUTS(X) X(x, 1, 100) X(y, 1, 100)
#define CALL formula(x, y)
#include "harness.h"
