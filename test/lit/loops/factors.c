// RUN: taffo --board cv32e40p -O1 -fwhole-program -S %s -o - | FileCheck %s
// RUN: taffo --board host-soft -O2 %s -o %t
// RUN: taffo --board host-soft -O2 --no-tune %s -o %t.float
// RUN: %build/lib/taffo/taffo-compare 2e-5 0 %t.float --versus %t

#include "Inputs/numbers.h"

enum { N = 50 };
static float a[N] RANGE(-1, 1), b[N] RANGE(-1, 1), scaled[N];

// CHECK-LABEL: out_of_sum:
// CHECK:     Inner Loop Header
// CHECK:     {{^.}}mulh
// CHECK-NOT: {{^.}}mulh
// CHECK:     {{^.}}b{{ne|eq}}
APART static float out_of_sum(float start, float alpha) {
  for (int i = 0; i < N; i++)
    start -= -alpha * a[i] * b[i];
  return start;
}

// CHECK-LABEL: grouped:
// CHECK:     Inner Loop Header
// CHECK:     {{^.}}mulh
// CHECK-NOT: {{^.}}mulh
// CHECK:     {{^.}}b{{ne|eq}}
APART static void grouped(float alpha, float beta) {
  for (int i = 0; i < N; i++)
    scaled[i] = -(a[i] * alpha) * 0.3f * beta;
}

// Every partial sum is wanted, so the factor stays.
APART static void running(float alpha) {
  float sum = 0;
  for (int i = 0; i < N; i++)
    scaled[i] = sum += alpha * a[i] * b[i];
}

int main(void) {
  FILL(a, -1, 1);
  FILL(b, -1, 1);
  float alpha RANGE(1, 2) = uniform(1, 2), beta RANGE(1, 2) = uniform(1, 2);
  printf("%.9g\n", out_of_sum(beta, alpha));
  grouped(alpha, beta);
  PRINT(scaled);
  running(alpha);
  PRINT(scaled);
}
