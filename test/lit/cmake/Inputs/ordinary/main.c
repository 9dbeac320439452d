// LINT: -Itest/lit/cmake/Inputs/ordinary/filter -DOFFSET=0
#include "filter.h"

#include <stdio.h>
#include <steps.h>

const char *label(void);
int one(void);

int main(void) {
  float Level = 0;
  for (int Step = 0; Step < STEPS; ++Step)
    Level = smooth((float)one());
  printf("%s %d %.4f\n", label(), one() + OFFSET, Level);
}
