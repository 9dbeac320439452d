// Kinematics of an arm with two joints.

#ifndef SAMPLES_AXBENCH_INVERSEK2J_H
#define SAMPLES_AXBENCH_INVERSEK2J_H

#include "../common/sample.h"

/// Finds where a pair of joint angles puts the hand, then the angles that
/// reach that point.
static inline void recoverAnglesOf(real upper, real lower, const real *angles,
                                   real *recovered) {
  real x =
      upper * MATH(cos)(angles[0]) + lower * MATH(cos)(angles[0] + angles[1]);
  real y =
      upper * MATH(sin)(angles[0]) + lower * MATH(sin)(angles[0] + angles[1]);

  real reach2 = x * x + y * y;
  real elbow = MATH(acos)((reach2 - upper * upper - lower * lower) /
                          (2 * upper * lower));
  recovered[0] = MATH(asin)(
      (y * (upper + lower * MATH(cos)(elbow)) - x * lower * MATH(sin)(elbow)) /
      reach2);
  recovered[1] = elbow;
}

static inline void recoverAngles(const real *angles, real *recovered) {
  recoverAnglesOf(R(0.5), R(0.5), angles, recovered);
}

#endif // SAMPLES_AXBENCH_INVERSEK2J_H
