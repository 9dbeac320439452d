// The Doppler shift over FPBench's first set of inputs.

#include "doppler.h"

#define INPUTS(X) X(u, -100, 100) X(v, 20, 20000) X(T, -30, 50)
#define CALL formula(u, v, T)
#include "harness.h"
