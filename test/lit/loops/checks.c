// A check that has left its loop, or its usual path, still stops the program.
// RUN: taffo --board host-soft -O3 --set overflow=trap --set underflow=unchecked %s -o %t.host
// RUN: taffo --board cv32e40p -O3 --set overflow=trap --set underflow=unchecked %s -o %t.rv32
// RUN: %t.host | FileCheck %s --check-prefix=FINE
// RUN: taffo-run %t.rv32 | FileCheck %s --check-prefix=FINE
// RUN: not --crash %t.host grow 2>&1 | FileCheck %s -DNAME=level
// RUN: not --crash %t.host peak peak 2>&1 | FileCheck %s -DNAME=peak
// RUN: not taffo-run %t.rv32 grow 2>&1 | FileCheck %s -DNAME=level
// RUN: not taffo-run %t.rv32 peak peak 2>&1 | FileCheck %s -DNAME=peak
// FINE: finished
// CHECK-NOT: finished
// CHECK: '[[NAME]]' is outside its range
// CHECK-NOT: finished

// RUN: taffo --board host-soft -O3 -fwhole-program -S -emit-llvm --set overflow=trap --set underflow=unchecked %s -o - \
// RUN:   | FileCheck %s --check-prefix=VECTOR
// VECTOR-LABEL: define {{.*}} @grow(
// VECTOR: store <{{[0-9]+}} x i32>
// VECTOR: call {{.*}} @taffo.failure

// RUN: taffo --board cv32e40p -O3 -fwhole-program -S -emit-llvm --set overflow=trap --set underflow=unchecked %s -o - \
// RUN:   | FileCheck %s --check-prefix=IDLE
// IDLE-LABEL: define {{.*}} @raise_peaks(
// IDLE-NOT: llvm.smax
// IDLE: store i32
// IDLE-NOT: llvm.smax
// IDLE: {{^}}}

#include "Inputs/numbers.h"

enum { N = 203 };
static float step[N] RANGE(-4, 4);
static float level[N] FINAL(-2, 2), peak[N] FINAL(-3, 3);

APART static void grow(void) {
  for (int i = 0; i < N; i++)
    level[i] += step[i];
}

APART static void raise_peaks(void) {
  for (int i = 0; i < N; i++) {
    float next = level[i] + step[i];
    peak[i] = peak[i] > next ? peak[i] : next;
  }
}

int main(int argc, char **argv) {
  FILL(step, -1, 1);
  FILL(peak, -1, 1);
  if (argc > 1)
    step[77] = argc == 2 ? 3.0f : 1.75f;
  grow();
  raise_peaks();
  PRINT(peak);
  puts("finished");
}
