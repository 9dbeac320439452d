#include "../../axbench/blackscholes.h"

#define MARKET                                                                 \
  ANNOTATE("struct[scalar(range(40, 120)), scalar(range(30, 150)), "           \
           "scalar(range(0.02, 0.1)), scalar(range(0.05, 0.65)), "             \
           "scalar(range(0.05, 1)), void]")

void blackscholes(const Option *options MARKET, real *prices TARGET(price),
                  int count) {
  for (int i = 0; i < count; i++)
    prices[i] = priceOf(&options[i]);
}
