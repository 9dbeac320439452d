// The virtual board stops with its program, even in the middle of a kernel.
// `cat` ends only when both have closed its pipe.
// RUN: taffo --board hero -O1 %s -o %t
// RUN: sh -c '%t | cat' 2>&1 | FileCheck %s
// RUN: sh -c 'taffo-run %t | cat' 2>&1 | FileCheck %s --check-prefixes=CHECK,SIGNAL
// CHECK: total 400
// SIGNAL: taffo-run: fault: {{.*}}: Alarm clock

#include <hero-target.h>
#include <stdio.h>
#include <sys/time.h>

int main(void) {
  // Host threads take turns on the device.
  int total = 0;
#pragma omp parallel for num_threads(4) reduction(+ : total)
  for (int i = 0; i < 200; i++) {
    int part = 1;
#pragma omp target map(part)
    part *= 2;
    total += part;
  }
  printf("total %d\n", total);
  fflush(stdout);

  setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50000}, NULL);
#pragma omp target map(total)
  for (;;)
    hero_atomic_add(&total, 1);
}
