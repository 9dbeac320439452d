// The Doppler shift of sound at frequency v, for speed u and temperature T.

#ifndef SAMPLES_FPBENCH_DOPPLER_H
#define SAMPLES_FPBENCH_DOPPLER_H

#include "../common/sample.h"

static real formula(real u, real v, real T) {
  real sound = R(331.4) + R(0.6) * T;
  return -sound * v / ((sound + u) * (sound + u));
}

#endif // SAMPLES_FPBENCH_DOPPLER_H
