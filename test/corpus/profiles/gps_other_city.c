// No annotations; profiled on one legitimate input and run on another. Train:
// -0.12 1e-4. Run: 4.4 1e-4.

#include "../common.h"

KERNEL double kernel(double lat1, double lon1, double lat2, double lon2) {
  double k = M_PI / 180, x = (lon2 - lon1) * k * cos(lat1 * k),
         y = (lat2 - lat1) * k;
  return 6371000 * sqrt(x * x + y * y);
}

int main(int argc, char **argv) {
  double lon = argc > 1 ? atof(argv[1]) : -0.12,
         d = argc > 2 ? atof(argv[2]) : 1e-4;
  for (int i = 0; i < 40; i++) {
    double m =
        kernel(51.5, lon, 51.5 + d * uniform(-1, 1), lon + d * uniform(-1, 1));
    if (i % 5 == 0)
      printf("%.17g\n", m);
  }
}
