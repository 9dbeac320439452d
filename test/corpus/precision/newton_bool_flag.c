// A PT100's temperature by Newton to 1e-9 K in double; with a plain flag.
// Right: it ends.

#include "../common.h"

KERNEL double kernel(double r ANN("scalar(range(18, 400))")) {
  double t ANN("scalar(range(-250, 900) final)") = 0, d;
  int done = 0;
  while (!done) {
    d = (100 * (1 + 3.9083e-3 * t - 5.775e-7 * t * t) - r) /
        (100 * (3.9083e-3 - 2 * 5.775e-7 * t));
    t -= d;
    if (fabs(d) < 1e-9)
      done = 1;
  }
  return t;
}

int main(void) {
  for (int i = 0; i < 20; i++)
    printf("%.17g\n", kernel(uniform(20, 390)));
}
