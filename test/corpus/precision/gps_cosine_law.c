// Distance by the spherical law of cosines in double, fixes about 100 m apart.

#include "../common.h"

static volatile double lat0 = 47.3769, lon0 = 8.5417;

KERNEL double kernel(double lat1 ANN("scalar(range(-90, 90))"),
                     double lon1 ANN("scalar(range(-180, 180))"),
                     double lat2 ANN("scalar(range(-90, 90))"),
                     double lon2 ANN("scalar(range(-180, 180))")) {
  const double k = M_PI / 180;
  double c = sin(lat1 * k) * sin(lat2 * k) +
             cos(lat1 * k) * cos(lat2 * k) * cos((lon2 - lon1) * k);
  return 6371000 * acos(fmin(1, fmax(-1, c)));
}

int main(void) {
  for (int i = 0; i < 10; i++)
    printf("%.17g\n", kernel(lat0, lon0, lat0 + uniform(0, 1e-3),
                             lon0 + uniform(0, 1e-3)));
}
