// Prices a batch of options.

#include "blackscholes.h"

enum { Count = SIZE(512, 65536) };

KERNEL void kernel(const Option *options, real *prices) {
  for (int i = 0; i < Count; i++)
    prices[i] = priceOf(&options[i]);
}

static Option options[Count] OPTION_RANGES;
static real prices[Count] TARGET(price);

int main(void) {
  makeOptions(options, Count);
  MEASURE(kernel(options, prices));
  PRINT(prices);
  return 0;
}
