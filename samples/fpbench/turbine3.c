// The third equation of a turbine model.

#include "../common/sample.h"

static real formula(real v, real w, real r) {
  return 3 - 2 / (r * r) - R(0.125) * (1 + 2 * v) * (w * w * r * r) / (1 - v) -
         R(0.5);
}

#define INPUTS(X) X(v, -4.5, -0.3) X(w, 0.4, 0.9) X(r, 3.8, 7.8)
#define CALL formula(v, w, r)
#include "harness.h"
