// An account in double (0 to 1e7) with daily interest; prints the cents. Right:
// the same cents.

#include "../common.h"

static double balance ANN("scalar(range(0, 1e7) final)");

KERNEL void kernel(double deposit ANN("scalar(range(0, 5000))"),
                   double apr ANN("scalar(range(0, 0.25))")) {
  balance += deposit + balance * apr / 365;
}

int main(void) {
  balance = 250000;
  for (int d = 1; d <= 3650; d++) {
    kernel((int)uniform(0, 10000) / 100.0, 0.035);
    if (d % 365 == 0)
      printf("%.2f %.2f\n", balance, fmod(balance, 1));
  }
}
