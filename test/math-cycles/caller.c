/* Calls one function in fixed point and in float, on the same arguments, and
 * fails if they disagree. MeasureMath.cpp defines the macros. */
// LINT: -DCALL=x -DCALLS=1 -DX_LO=0 -DX_HI=1 -DY_LO=0 -DY_HI=1
// LINT: -DX_FRACTION=0 -DY_FRACTION=0 -DFRACTION=0 -DTOLERANCE=0
#include <math.h>
#include <stdint.h>

int32_t in_fixed(int32_t x, int32_t y);
__attribute__((noinline)) float in_float(float x, float y) { return CALL; }

static uint32_t seed = 1;
static float draw(double lo, double hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * (seed / 4294967296.0);
}

int main(void) {
  for (int i = 0; i < CALLS; i++) {
    float x = draw(X_LO, X_HI), y = draw(Y_LO, Y_HI);
    int32_t fixed_x = ldexp(x, X_FRACTION), fixed_y = ldexp(y, Y_FRACTION);
    int32_t result = in_fixed(fixed_x, fixed_y);
    float expected =
        in_float(ldexp(fixed_x, -(X_FRACTION)), ldexp(fixed_y, -(Y_FRACTION)));
    if (!(fabs(ldexp(result, -(FRACTION)) - expected) <= TOLERANCE))
      return 1;
  }
  return 0;
}
