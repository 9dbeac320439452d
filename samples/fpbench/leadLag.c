// A lead-lag compensator, run until its state meets its clamped input.

#include "../common/sample.h"

static real formula(real y, real wanted) {
  real input = y - wanted;
  input = input < -1 ? -1 : input > 1 ? 1 : input;
  real fast FINAL(-4, 4) = 0;
  real slow FINAL(-2, 2) = 0;
  do {
    fast = R(0.499) * fast - R(0.05) * slow + input;
    slow += R(0.01) * fast;
  } while (MATH(fabs)(input - slow) > R(0.01));
  return slow;
}

#define INPUTS(X) X(y, 0, 50) X(wanted, 0, 50)
#define CALL formula(y, wanted)
#include "harness.h"
