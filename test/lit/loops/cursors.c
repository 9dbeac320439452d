// A sum of products down a column keeps its pointers in registers on a core
// with eight, and takes three multiplies and one shift of their middle terms.
// RUN: taffo --board cortex-m0plus -O2 -fwhole-program -S %s -o - \
// RUN:   | FileCheck %s
// CHECK-LABEL: kernel:
// CHECK: Inner Loop Header
// CHECK: muls
// CHECK-NOT: {{\[sp|mov[[:space:]]}}
// CHECK: adds {{r[0-7]}}, #{{160|240}}
// CHECK-NOT: {{\[sp|mov[[:space:]]}}
// CHECK: adds {{r[0-7]}}, #{{160|240}}

#include "Inputs/numbers.h"

enum { N = 20 };
static float a[N][N] RANGE(-1, 1), b[N][N] RANGE(-1, 1), c[N][N];

APART static void kernel(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      float sum = 0;
      for (int k = 0; k < N; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

int main(void) {
  FILL(a, -1, 1);
  FILL(b, -1, 1);
  kernel();
  PRINT(c);
}
