// Static arrays are filled before use, so their zero bytes are no divisors.
//
// Must convert.

#include "common.h"

static float Kelvin[64] ANN("scalar(range(200, 400))");
static float Density[64] ANN("target('density') scalar()");

KERNEL void kernel(void) {
  for (int I = 0; I < 64; I++)
    Density[I] = 353.0F / Kelvin[I];
}

int main(void) {
  for (int I = 0; I < 64; I++)
    Kelvin[I] = uniform(200, 400);
  kernel();
  for (int I = 0; I < 64; I++)
    printf("%.9g\n", Density[I]);
}
