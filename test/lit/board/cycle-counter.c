// The cycle counter reads the model's time, and a division takes 3 cycles more
// than its divisor has leading zeros.
// RUN: taffo --board cv32e40p -O2 %s -o %t && taffo-run %t | FileCheck %s

#include <stdio.h>

__attribute__((noinline)) static unsigned divide(int divisor) {
  unsigned before, after;
  __asm__ volatile("rdcycle %0; div %2, %2, %2; rdcycle %1"
                   : "=&r"(before), "=&r"(after), "+r"(divisor));
  return after - before - 1;
}

// CHECK: 35 34 4 34
int main(void) {
  printf("%u %u %u %u\n", divide(0), divide(1), divide(1 << 30), divide(-1));
}
