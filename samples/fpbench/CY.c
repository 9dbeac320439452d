// The y of a point given by its radius and its angle in degrees.

#include "../common/sample.h"

static real formula(real radius, real theta) {
  return radius * MATH(sin)(theta * (PI / 180));
}

#define INPUTS(X) X(radius, 1, 10) X(theta, 0, 360)
#define CALL formula(radius, theta)
#include "harness.h"
