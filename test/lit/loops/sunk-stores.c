// RUN: env TAFFO_DUMP=code taffo --board host-soft -O2 %s -o %t 2>&1 \
// RUN:   | FileCheck %s
// RUN: taffo --board host-soft -O2 --no-tune %s -o %t.float
// RUN: %build/lib/taffo/taffo-compare 2e-5 0 %t.float --versus %t

#include "Inputs/numbers.h"

enum { N = 40 };
static float a[N][N] FINAL(-8, 8);

// CHECK-LABEL: define {{.*}} @below(
// CHECK:     fsub
// CHECK-NOT: store float
// CHECK:     br i1
// CHECK:     store float
APART static void below(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < i; j++)
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[k][j];
}

// The last row has no pass at all.
// CHECK-LABEL: define {{.*}} @beyond(
// CHECK:     fsub
// CHECK-NOT: store float
// CHECK:     br i1
// CHECK:     store float
APART static void beyond(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = i + 1; k < N; k++)
        a[i][j] -= a[k][i] * a[k][j];
}

// The last pass reads the element that is being summed.
// CHECK-LABEL: define {{.*}} @up_to(
// CHECK:     fsub
// CHECK-NOT: br
// CHECK:     store float
APART static void up_to(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < i; j++)
      for (int k = 0; k <= j; k++)
        a[i][j] -= a[i][k] * a[k][j];
}

// Here it is any pass, from the first to the last.
// CHECK-LABEL: define {{.*}} @across(
// CHECK:     fsub
// CHECK-NOT: br
// CHECK:     store float
APART static void across(void) {
  for (int i = 0; i < N; i++)
    for (int k = N - 1; k >= 0; k--)
      a[N - 1 - i][3] -= a[k][3] * a[k][5];
}

int main(void) {
  FILL(a, -0.125f, 0.125f);
  below();
  beyond();
  up_to();
  across();
  PRINT(a);
}
