// Firmware replaces the handler of failed checks by defining its own.
// RUN: taffo -O2 --board cortex-m0plus %s -o %t
// RUN: not taffo-run %t | FileCheck %s

#include "Inputs/annotate.h"

#include <taffo.h>

void taffo_range_failure(const char *File, unsigned Line, const char *Variable,
                         const char *Range) {
  printf("motor off: %s %u %s %s\n", File, Line, Variable, Range);
  exit(3);
}

static volatile float Sensor = 500;

int main(void) {
  // CHECK: motor off: {{.*}}handler.c [[#@LINE+1]] Amps [-20, 20]
  float Amps TAFFO_RANGE(-2 * 10, 2 * 10) = Sensor;
  Sensor = (Amps * 0.3F + 1) * (Amps - 2) * 0.7F;
}
