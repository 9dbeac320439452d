// RUN: taffo --board cv32e40p -O2 -fwhole-program -S %s -o - | FileCheck %s
// Size and the user's word come first.
// RUN: taffo --board cv32e40p -Os -fwhole-program -S %s -o - \
// RUN:   | FileCheck %s --check-prefix=ROLLED
// RUN: taffo --board cv32e40p -O2 -fno-unroll-loops -fwhole-program -S %s -o - \
// RUN:   | FileCheck %s --check-prefix=ROLLED
// RUN: taffo --board cv32e40p --set main.loopCodeBytes=16 -O2 -fwhole-program \
// RUN:   -S %s -o - | FileCheck %s --check-prefix=ROLLED

// Several rows go at once, with no shift of an operand and no spill.
// CHECK-LABEL: product:
// CHECK:       Inner Loop Header
// CHECK-COUNT-4: {{^.}}mulh
// CHECK-NOT:   {{^.(sll|sr[al])i}}
// CHECK-NOT:   Spill
// CHECK-COUNT-8: {{^.}}mulh
// CHECK:       {{^.}}bne

// ROLLED-LABEL: product:
// ROLLED:      {{^.}}mulh
// ROLLED-NOT:  {{^.}}mulh
// ROLLED:      .Lfunc_end

#include "Inputs/numbers.h"

static float a[40][64] RANGE(-1, 1), x[64] RANGE(-1, 1), y[40];

APART void product(void) {
  for (int i = 0; i < 40; i++) {
    float sum = 0;
    for (int k = 0; k < 64; k++)
      sum += a[i][k] * x[k];
    y[i] = sum;
  }
}

int main(void) {
  FILL(a, -1, 1);
  FILL(x, -1, 1);
  product();
  PRINT(y);
}
