// A small quotient says nothing of its divisor's size, so a count of unknown
// size keeps its last bit.
// RUN: %taffo -O1 --board host-soft %s -o %t --report %t.json && %t | FileCheck %s
// RUN: grep '"converted": true' %t.json
// CHECK: 0.250 0.250 0.250

#include <stdio.h>
#include <taffo.h>

static volatile int counts[] = {1, 3, 5};
static volatile float quarter = 0.25f;
static float means[3] TAFFO_FINAL(0, 1);

int main(void) {
  for (int k = 0; k < 3; k++) {
    int count = counts[k];
    float sum TAFFO_RANGE(0, 1000) = quarter * (float)counts[k];
    if (count > 0)
      means[k] = sum / (float)count;
  }
  for (volatile int k = 0; k < 3; k++)
    printf("%.3f ", means[k]);
}
