// A 64-bit sum is checked by its high word: at both ends, and not too early.
// RUN: env TAFFO_DUMP=plan taffo --board cv32e40p --set overflow=trap --set underflow=unchecked -O2 %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAN
// PLAN: add {{.*}}, s{{[0-9]+}}.{{[3-5][0-9]}} {{.*}}in correlate
// RUN: taffo-run %t 1000 | FileCheck %s -DSUM=4.000
// RUN: taffo-run %t -1000 | FileCheck %s -DSUM=-4.000
// CHECK: {{^}}[[SUM]]
// RUN: not taffo-run %t 1050 2>&1 | FileCheck %s --check-prefix=OUT
// RUN: not taffo-run %t -1050 2>&1 | FileCheck %s --check-prefix=OUT
// OUT: 'total' is outside its range

#include "Inputs/numbers.h"

#include <stdlib.h>

enum { N = 1000 };
static float x[N] RANGE(-100, 100), y[N] RANGE(-100, 100);
static float total[2] FINAL(-4, 4);

APART static void correlate(int at) {
  float sum = 0;
  for (int i = 0; i < N; i++)
    sum += x[i] * y[i];
  total[at] = sum;
}

int main(int argc, char **argv) {
  int level = atoi(argv[1]);
  for (int i = 0; i < N; i++) {
    x[i] = (float)level / 16000;
    y[i] = (float)(argc * 32) / 1000;
  }
  correlate(argc % 2);
  printf("%.3f\n", total[0]);
}
