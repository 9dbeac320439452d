// Calls that stay float are as exact as libm's, and keep its special cases.
// RUN: taffo -O2 --board host-soft -w %s -lm -o %t && %t | FileCheck %s
// RUN: taffo -O2 --board host-soft -w %s -S -emit-llvm -o - \
// RUN:   | FileCheck %s --check-prefix=CODE
// CHECK: 0 wrong of 160176
// CODE: @taffo.table.

#include "Inputs/annotate.h"

#include <math.h>

static int Wrong, All;

/// \p Exact comes from long double, which is never tuned.
static void judge(volatile float Got, long double Exact) {
  float Near = (float)Exact;
  ++All;
  if (isnan(Near) || isinf(Near) || Near == 0)
    Wrong += isnan(Near) ? !isnan(Got)
                         : Got != Near || signbit(Got) != signbit(Near);
  else
    Wrong += !(fabsl(Got - Exact) <= 0x1p-22L * fabsl(Exact) + 0x1p-149L);
}

static volatile float Input[2];

static void judgeAll(void) {
  float X ANN("scalar()") = Input[0], Y ANN("scalar()") = Input[1];
  long double A = Input[0], B = Input[1];
  judge(expf(X), expl(A));
  judge(logf(X), logl(A));
  judge(sinf(X), sinl(A));
  judge(cosf(X), cosl(A));
  judge(asinf(X), asinl(A));
  judge(tanhf(X), tanhl(A));
  judge(powf(X, Y), powl(A, B));
  judge(atan2f(X, Y), atan2l(A, B));
}

int main(void) {
  static const float Special[] = {
      0, -0.0F, 1, -1, 3.1415927F, 100, -100, 1e-40F, INFINITY, -INFINITY, NAN};
  unsigned Seed = 1;
  for (int I = 0; I < 20022; ++I) {
    for (int Side = 0; Side < 2; ++Side) {
      Seed = Seed * 1664525 + 1013904223;
      Input[Side] = ldexpf((float)(int)Seed, (int)(Seed >> 8) % 16 - 40);
    }
    if (I < 22) {
      Input[0] = Special[I / 2];
      Input[1] = I % 2 ? -1 : 3;
    }
    judgeAll();
  }
  printf("%d wrong of %d\n", Wrong, All);
}
