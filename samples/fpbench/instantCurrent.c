// The current through a resistor and a coil at time t. FPBench lets t reach 300
// seconds, where a float holds the phase only to 0.01; here it is 300 ms.

#include "../common/sample.h"

static real formula(real t, real resistance, real frequency, real inductance,
                    real voltage) {
  real reactance = 2 * PI * frequency * inductance;
  real impedance2 = resistance * resistance + reactance * reactance;
  real re = voltage * resistance / impedance2;
  real im = -voltage * reactance / impedance2;
  real peak = MATH(sqrt)(re * re + im * im);
  return peak * MATH(cos)(2 * PI * frequency * t + MATH(atan)(im / re));
}

#define INPUTS(X)                                                              \
  X(t, 0, 0.3)                                                                 \
  X(resistance, 1, 50)                                                         \
  X(frequency, 1, 100) X(inductance, 0.001, 0.004) X(voltage, 1, 12)
#define CALL formula(t, resistance, frequency, inductance, voltage)
#include "harness.h"
