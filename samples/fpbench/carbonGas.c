// The residual of van der Waals's equation for carbon dioxide in a volume v.

#include "../common/sample.h"

static real formula(real v) {
  const real p = R(3.5e7), a = R(0.401), b = R(42.7e-6), t = 300, n = 1000;
  const real k = R(1.3806503e-23);
  return (p + a * (n / v) * (n / v)) * (v - n * b) - k * n * t;
}

#define INPUTS(X) X(v, 0.1, 0.5)
#define CALL formula(v)
#include "harness.h"
