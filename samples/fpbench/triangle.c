// The area of a flat triangle, by Heron's formula.

#include "../common/sample.h"

static real formula(real b, real c) {
  const real a = 9;
  real s = (a + b + c) / 2;
  return MATH(sqrt)(s * (s - a) * (s - b) * (s - c));
}

#define INPUTS(X) X(b, 4.71, 4.89) X(c, 4.71, 4.89)
#define CALL formula(b, c)
#include "harness.h"
