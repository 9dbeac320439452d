// Newton's square root in double until the step is under 1e-12. Right: ends in
// under 30 passes.

#include "../common.h"

KERNEL double kernel(double a ANN("scalar(range(0.01, 1000))"), int *passes) {
  double x ANN("scalar(range(0.05, 1000) final)") = a > 1 ? a : 1, d;
  int n = 0;
  do {
    double y = 0.5 * (x + a / x);
    d = fabs(y - x);
    x = y;
  } while (d > 1e-12 && ++n < 100000);
  *passes = n;
  return x;
}

int main(void) {
  for (int i = 0; i < 20; i++) {
    int n;
    double r = kernel(uniform(0.01, 1000), &n);
    printf("%.15g %d\n", r, n);
  }
}
