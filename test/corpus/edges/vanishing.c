// State that decays into a logarithm, and a loop that halves a step until a sum
// no longer shows it.

#include "common.h"

KERNEL static void kernel(float *Amounts) {
  for (int I = 0; I < 100; ++I) {
    float Fast = 2 * Amounts[0], Slow = 0.01F * Amounts[1];
    Amounts[0] -= 0.01F * Fast;
    Amounts[1] += 0.01F * (Fast - Slow);
  }
}

int main(void) {
  float Amounts[2] ANN("scalar(range(0, 100) final)") = {uniform(50, 100), 0};
  for (int Round = 0; Round < 12; ++Round) {
    kernel(Amounts);
    float Step ANN("scalar(range(0, 1) final)") = uniform(0.5F, 1);
    int Halvings = 0;
    for (; 1 + Step != 1 && Halvings < 100; ++Halvings)
      Step /= 2;
    printf("%.7g %.7g %d\n", log10f(Amounts[0]), Amounts[1], Halvings);
  }
}
