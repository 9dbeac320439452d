// An update by a gain without a useful bound is right, or fails the check of
// the state, however far the product is beyond any format.
// RUN: taffo -O2 --board host-soft --set overflow=trap --set underflow=unchecked %s -o %t --report %t.txt
// RUN: grep "'Step'.*: s[0-9]" %t.txt
// RUN: %t 0.5 | FileCheck %s --check-prefix=SMALL
// RUN: %t 0.002 | FileCheck %s --check-prefix=LARGE
// RUN: not --crash %t 0.0001 2>&1 | FileCheck %s --check-prefix=STOP
// RUN: not --crash %t 1e-20 2>&1 | FileCheck %s --check-prefix=STOP
// RUN: taffo -O2 --board host-soft --set overflow=saturate --set underflow=unchecked %s -o %t.saturate
// RUN: %t.saturate 1e-20 | FileCheck %s --check-prefix=CLAMPED
// SMALL: -0.00600 0.00450
// LARGE: -1.50000 1.12500
// STOP: 'Weights' is outside its range [-2, 2]
// CLAMPED: -2.00000 2.00000

#include "Inputs/annotate.h"

enum { Size = 64 };

static float Weights[Size] ANN("scalar(range(-2, 2) final)");
static float Inputs[Size] ANN("scalar(range(-1, 1))");

APART static void update(float Error, float Energy) {
  float Gain = Error / Energy;
  for (int I = 0; I < Size; ++I) {
    float Step = Gain * Inputs[I];
    Weights[I] += Step;
  }
}

int main(int Given, char **Words) {
  float Energy ANN("scalar(range(1e-21, 1))") = strtof(Words[Given - 1], NULL);
  for (int I = 0; I < Size; ++I)
    Inputs[I] = (float)(I - 32) / 32;
  update(0.003F, Energy);
  printf("%.5f %.5f\n", Weights[0], Weights[56]);
}
