// A quotient that goes straight to a check is plain fixed point. Its operands
// are tested first, so that a tiny or zero divisor can't wrap it into range.
// RUN: env TAFFO_DUMP=plan taffo --board cv32e40p --set overflow=trap --set underflow=unchecked -O2 %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAN
// PLAN: divide {{.*}} checked {{.*}}, s{{[0-9]+\.[0-9]+}} {{.*}}in divide
// RUN: taffo-run %t 768 | FileCheck %s --check-prefix=FINE
// FINE: -1.3333 1.3333
// RUN: not taffo-run %t 300 2>&1 | FileCheck %s
// RUN: not taffo-run %t 128 2>&1 | FileCheck %s
// RUN: not taffo-run %t 1 2>&1 | FileCheck %s
// RUN: not taffo-run %t 0 2>&1 | FileCheck %s
// CHECK: 'ratio' is outside its range

// RUN: taffo --board cv32e40p --set overflow=saturate --set underflow=unchecked -O2 %s -o %t
// RUN: taffo-run %t 768 | FileCheck %s --check-prefix=FINE
// RUN: taffo-run %t 128 | FileCheck %s --check-prefix=HELD
// RUN: taffo-run %t 0 | FileCheck %s --check-prefix=HELD
// HELD: -3.0000 3.0000

#include "Inputs/numbers.h"

#include <stdlib.h>

enum { N = 16 };
static float above[N] RANGE(-1, 1), below[N] RANGE(-1, 1);
static float ratio[N] FINAL(-3, 3);

APART static void divide(void) {
  for (int i = 0; i < N; i++)
    ratio[i] = above[i] / below[i];
}

int main(int argc, char **argv) {
  for (int i = 0; i < N; i++) {
    above[i] = i % 2 ? 1 : -1;
    below[i] = (float)atoi(argv[1]) / 1024;
  }
  divide();
  printf("%.4f %.4f\n", ratio[0], ratio[1]);
}
