// A false annotation is reported once, to the program's own handler. Infinities
// and NaNs come out as in the source, and fixed point then takes over again.
// RUN: taffo -O2 --board cortex-m0plus %s -o %t && taffo-run %t | FileCheck %s --match-full-lines
// RUN: taffo -O2 --board host-soft %s -o %t && %t | FileCheck %s --match-full-lines

#include <math.h>
#include <stdio.h>
#include <taffo.h>

void taffo_range_notice(const char *File, unsigned Line, const char *Variable,
                        const char *Range) {
  (void)File;
  (void)Line;
  printf("notice %s %s\n", Variable, Range);
}

static volatile float Readings[] = {10, 500, 4000, INFINITY, NAN, 10};

int main(void) {
  for (int I = 0; I < 6; ++I) {
    unsigned long Before = taffo_fallbacks();
    float Amps TAFFO_RANGE(-20, 20) = Readings[I];
    float Watts = (Amps * 0.3F + 1) * (Amps - 2) * 0.7F;
    printf("%.4g", Watts);
    puts(taffo_fallbacks() == Before ? " fixed" : " float");
  }
}
// CHECK: 22.4 fixed
// CHECK-NEXT: notice Amps [-20, 20]
// CHECK-NEXT: 5.264e+04 float
// CHECK-NEXT: 3.361e+06 float
// CHECK-NEXT: inf float
// CHECK-NEXT: {{-?}}nan float
// CHECK-NEXT: 22.4 fixed
