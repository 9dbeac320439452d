#include "filter.h"
#include "generated.h"

#include <stdio.h>

const char *label(void);
int one(void);

int main(void) {
  float Level = 0;
  for (int Step = 0; Step < STEPS; ++Step)
    Level = smooth((float)one());
  printf("%s %d %.4f\n", label(), one() + OFFSET, Level);
}
