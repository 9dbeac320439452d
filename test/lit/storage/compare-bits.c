// What stays float is compared with a constant by its bits, with IEEE's result.
// RUN: %twins --measure kernel --ratio softFloatCalls=0.05 -- \
// RUN:   --board cv32e40p -O2 %s
// RUN: %twins -- --board cortex-m3 -O2 -DREAL=double %s

#include "Inputs/inputs.h"
#include <float.h>
#include <math.h>

#define WITH(c)                                                                \
  (x == (c)) + 2 * (x != (c)) + 4 * (x < (c)) + 8 * (x <= (c)) +               \
      16 * ((c) < x) + 32 * (x >= (c)) + 64 * !(x > (c))

APART static void kernel(real x, int *outcomes) {
  outcomes[0] = WITH(0);
  outcomes[1] = WITH((real)1.5);
  outcomes[2] = WITH((real)-1.5);
  outcomes[3] = WITH(FLT_MAX);
  outcomes[4] = WITH(-FLT_TRUE_MIN);
}

int main(void) {
  static const volatile real sizes[] = {
      0, FLT_TRUE_MIN, 1.4999999f, 1.5f, 1.5000001f, FLT_MAX, INFINITY, NAN};
  for (int i = 0; i < 16; i++) {
    int outcomes[5];
    kernel(i < 8 ? sizes[i] : -sizes[i - 8], outcomes);
    real noise RANGE(-64, 64) = whole();
    printf("%d %d %d %d %d %d\n", outcomes[0], outcomes[1], outcomes[2],
           outcomes[3], outcomes[4], (int)(noise * 2));
  }
}
