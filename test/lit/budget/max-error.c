// DEFINE: %{taffo} = taffo --board cv32e40p -O2 %s -o %t --report %t.txt

// By default a product takes its high word.
// RUN: %{taffo} -S -fwhole-program --set precision=16 && FileCheck %s --check-prefix=LONG < %t
// LONG-LABEL: dot:
// LONG: mulh

// A loose budget buys one-word products, and leaves other results alone.
// RUN: %{taffo} -S -fwhole-program --set precision=16 --set maxError.sum=0.05
// RUN: FileCheck %s --check-prefix=SHORT < %t
// RUN: FileCheck %s --check-prefix=LOOSE < %t.txt
// SHORT-LABEL: dot:
// SHORT-NOT: mulh
// SHORT: {{mul[[:space:]]}}
// SHORT-NOT: mulh
// SHORT: .Lfunc_end
// LOOSE: 'a': s{{[0-9]+}}.1{{[0-9]}},
// LOOSE: sum: absolute error at most {{.*}}, of 0.05 allowed
// LOOSE: other: absolute error at most {{.*}}e-0{{[6-9]$}}

// A tight one buys a wider sum.
// RUN: %{taffo} --set maxError.sum=4e-7 && FileCheck %s --check-prefix=TIGHT < %t.txt
// TIGHT: 'total' in dot: s8.56
// TIGHT: sum: absolute error at most {{.*}}, of 4e-07 allowed

// With a unit for float alone, a loose budget moves double's arithmetic there.
// DEFINE: %{gas} = taffo --board cortex-m4f -O2 -DUSE_DOUBLE -S -fwhole-program \
// DEFINE:   %S/../../../samples/fpbench/carbonGas.c -o %t
// RUN: %{gas} --set maxError=100 && grep vmul.f32 %t
// RUN: %{gas} --set maxError=1e-3 && not grep vmul.f32 %t

// RUN: rm %t && not %{taffo} --set maxError=1e-20 2>&1 | FileCheck %s --check-prefix=UNMET
// RUN: not ls %t
// UNMET: max-error.c:{{[0-9]+}}: error: maxError 1e-20 can't be met for target 'sum': the best bound reachable is {{.*}}e-1
// UNMET-NEXT: {{[0-9]+}}% from rounding {{.*}} at {{.*}}max-error.c:

// RUN: not %{taffo} -DENDLESS --set maxError.sum=1 2>&1 | FileCheck %s --check-prefix=UNPROVEN
// UNPROVEN: error: maxError 1 can't be proven for target 'sum'
// UNPROVEN-NEXT: because of

// RUN: not %{taffo} --set maxError.smu=1 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: maxError names 'smu', but the program's targets are 'sum', 'other'
// An object may leave that target to another file, and the baseline has none.
// RUN: %{taffo} --set maxError.smu=1 -c
// RUN: %{taffo} --set maxError=1e-20 --no-tune

#include <stdio.h>

#ifdef ENDLESS
#define COUNT (long long)sensor * sensor * sensor
#else
#define COUNT 64
#endif

static volatile int sensor;
static double a[64] __attribute__((annotate("scalar(range(-1, 1))")));
static double b[64] __attribute__((annotate("scalar(range(-1, 1))")));

__attribute__((noinline)) static double dot(void) {
  double total = 0;
  for (long long i = 0; i != COUNT; i++)
    total += a[i % 64] * b[i % 64];
  return total;
}

int main(void) {
  for (int i = 0; i < 64; i++) {
    a[i] = sensor % 1000 / 1000.0;
    b[i] = sensor % 1000 / 1000.0;
  }
  for (int i = 0; i < 100; i++) {
    double sum __attribute__((annotate("target('sum') scalar()"))) = dot();
    double x = sensor % 1000 / 1000.0;
    double other __attribute__((annotate("target('other') scalar()"))) = x * x;
    printf("%g %g\n", sum, other);
  }
}
