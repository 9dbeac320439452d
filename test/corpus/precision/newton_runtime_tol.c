// A PT100's temperature by Newton to 1e-9 K in double; to a tolerance that is a
// setting. Right: it ends.

#include "../common.h"

static volatile double setting = 1e-9;

KERNEL double kernel(double r ANN("scalar(range(18, 400))")) {
  double t ANN("scalar(range(-250, 900) final)") = 0, d;
  double tol ANN("scalar(range(0, 1))") = setting;
  do {
    d = (100 * (1 + 3.9083e-3 * t - 5.775e-7 * t * t) - r) /
        (100 * (3.9083e-3 - 2 * 5.775e-7 * t));
    t -= d;
  } while (fabs(d) > tol);
  return t;
}

int main(void) {
  for (int i = 0; i < 20; i++)
    printf("%.17g\n", kernel(uniform(20, 390)));
}
