// A PT100's temperature by Newton to 1e-9 K, in double. Right: ends in about 4
// passes.

#include "../common.h"

KERNEL int kernel(double r ANN("scalar(range(18, 400))"), double *out) {
  double t ANN("scalar(range(-250, 900) final)") = 0, d;
  int n = 0;
  do {
    d = (100 * (1 + 3.9083e-3 * t - 5.775e-7 * t * t) - r) /
        (100 * (3.9083e-3 - 2 * 5.775e-7 * t));
    t -= d;
  } while (fabs(d) > 1e-9 && ++n < 20000);
  *out = t;
  return n;
}

int main(void) {
  for (int i = 0; i < 20; i++) {
    double t;
    int n = kernel(uniform(20, 390), &t);
    printf("%.17g %d\n", t, n);
  }
}
