// The Doppler shift over FPBench's second set of inputs.

#include "doppler.h"

#define INPUTS(X) X(u, -125, 125) X(v, 15, 25000) X(T, -40, 60)
#define CALL formula(u, v, T)
#include "harness.h"
