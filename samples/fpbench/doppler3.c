// The Doppler shift over FPBench's third set of inputs.

#include "doppler.h"

#define INPUTS(X) X(u, -30, 120) X(v, 320, 20300) X(T, -50, 30)
#define CALL formula(u, v, T)
#include "harness.h"
