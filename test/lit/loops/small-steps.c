// A final sum is checked even if one step takes it less far than a check's
// slack.
// RUN: taffo --board host-soft --set overflow=trap -O2 %s -o %t --report %t.txt
// RUN: grep "'sum' in main: s.* checked" %t.txt
// RUN: %t 512 | grep "^65.28"
// RUN: not --crash %t 100000 2>&1 | FileCheck %s

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  // CHECK: small-steps.c:[[@LINE+1]]:{{.*}}'sum' is outside
  float sum __attribute__((annotate("scalar(range(-100, 100) final)"))) = 0;
  int count = atoi(argv[1]);
  for (int i = 0; i < count; i++)
    sum += 0.001f * (i & 255);
  printf("%.3f\n", sum);
}
