/* Great-circle distances between points about 100 m apart, whose coordinates
 * may lie anywhere on Earth. Tests a square root of a value near 1e-10 whose
 * range is [0, 2]. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 5081u;
static double uniform(double lo, double hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * (seed / 4294967296.0);
}

__attribute__((noinline)) double kernel(double lat1, double lon1, double lat2,
                                        double lon2) {
  double north = sin((lat2 - lat1) / 2), east = sin((lon2 - lon1) / 2);
  double h ANN("scalar()") =
      north * north + cos(lat1) * cos(lat2) * east * east;
  return 2 * 6371008.8 * asin(sqrt(h));
}

int main(void) {
  double lat[12] ANN("scalar(range(-1.58, 1.58))"),
      lon[12] ANN("scalar(range(-3.15, 3.15))");
  for (int i = 0; i < 12; i++) {
    lat[i] = 0.79 + uniform(0, 4e-5);
    lon[i] = 0.16 + uniform(0, 4e-5);
  }
  for (int i = 1; i < 12; i++) {
    double metres ANN("target('metres') scalar()") =
        kernel(lat[i - 1], lon[i - 1], lat[i], lon[i]);
    printf("%.9g\n", metres);
  }
  return 0;
}
