// The Doppler shift over Daisy's inputs, which are also those of doppler1.

#include "doppler.h"

#define INPUTS(X) X(u, -100, 100) X(v, 20, 20000) X(T, -30, 50)
#define CALL formula(u, v, T)
#include "harness.h"
