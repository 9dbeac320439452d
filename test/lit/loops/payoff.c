// With an FPU, making and printing the data would gain a little from fixed
// point. That must not put checks or conversions into the loops that use it.
// RUN: taffo --board cortex-m4f -O2 -fwhole-program -S -emit-llvm --set overflow=trap --set underflow=unchecked %s -o - \
// RUN:   | FileCheck %s --check-prefix=HARD
// HARD-LABEL: define {{.*}} @kernel(
// HARD-NOT: {{taffo.failure|sitofp|fptosi}}
// HARD: fmul
// HARD-NOT: {{taffo.failure|sitofp|fptosi}}
// HARD: {{^}}}

// RUN: taffo --board cortex-m3 -O2 -fwhole-program -S -emit-llvm --set overflow=trap --set underflow=unchecked %s -o - \
// RUN:   | FileCheck %s --check-prefix=SOFT
// SOFT-LABEL: define {{.*}} @kernel(
// SOFT-NOT: fmul
// SOFT: taffo.failure
// SOFT-NOT: fmul
// SOFT: {{^}}}

#include "Inputs/numbers.h"

enum { N = 64 };
static float gain[N] RANGE(-1, 1), level[N] FINAL(-16, 16);

APART static void kernel(void) {
  for (int pass = 0; pass < 6; pass++)
    for (int i = 1; i < N; i++)
      level[i] += gain[i] * level[i - 1];
}

int main(void) {
  FILL(gain, -0.5f, 0.5f);
  FILL(level, -1, 1);
  kernel();
  PRINT(level);
}
