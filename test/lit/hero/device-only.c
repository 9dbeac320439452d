// RUN: taffo --board hero --device-only -O2 %s -o %t && taffo-run %t | FileCheck %s
// RUN: not taffo --device-only %s 2>&1 | grep "needs a board with an accelerator"
// CHECK: 28

#include <hero-target.h>
#include <stdio.h>

int main(void) {
  float Sum = 0;
#pragma omp parallel
#pragma omp atomic
  Sum += (float)hero_rt_core_id();
  printf("%g\n", Sum);
}
