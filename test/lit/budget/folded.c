// What the optimiser folds must not hide an error from a bound.
// RUN: not taffo -O2 --board host-soft --set maxError=1e-6 -DCOUNTER %s -o %t 2>&1 | FileCheck %s
// RUN: not taffo -O2 --board host-soft --set maxError=1e-6 -DSPAN=48000 %s -o %t 2>&1 | FileCheck %s
// RUN: not taffo -O2 --board host-soft --set maxError=1e-6 -DSPAN=4800 %s -o %t 2>&1 | FileCheck %s
// CHECK: error: {{.*}}'Out'
// RUN: taffo -O2 --board host-soft --set maxError=1e-6 %s -o %t

#include <math.h>
#include <stdio.h>
#include <taffo.h>

#ifndef SPAN
#define SPAN 5
#endif

static volatile float Sensor = 0.5F;

static float coefficient(float Angle) {
  return (1 - cosf(Angle)) / (Angle * Angle);
}

int main(void) {
  float X TAFFO_RANGE(0, 1) = Sensor;
#ifdef COUNTER
  // Exact arithmetic makes ten passes, and double eleven.
  double Sum = 0, Time = 0;
  while (Time < 1) {
    Sum += X;
    Time += 0.1;
  }
#else
  float Sum = X * coefficient(6.2831853F / SPAN);
#endif
  double Out TAFFO_TARGET(Out) = Sum;
  printf("%g\n", Out);
}
