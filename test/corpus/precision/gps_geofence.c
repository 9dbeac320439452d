// Area in m2 of a 30 m plot by the shoelace formula on UTM coordinates.

#include "../common.h"

static volatile double e0 = 465000, n0 = 5247000;
static double E[8] ANN("scalar(range(100000, 900000))"),
    N[8] ANN("scalar(range(0, 10000000))");

KERNEL double kernel(void) {
  double a = 0;
  for (int i = 0; i < 8; i++) {
    int j = (i + 1) % 8;
    a += E[i] * N[j] - E[j] * N[i];
  }
  return fabs(a) / 2;
}

int main(void) {
  for (int k = 0; k < 4; k++) {
    for (int i = 0; i < 8; i++) {
      double r = uniform(14, 16);
      E[i] = e0 + r * cos(i * M_PI / 4);
      N[i] = n0 + r * sin(i * M_PI / 4);
    }
    printf("%.17g\n", kernel());
  }
}
