/* Waypoint navigation in double precision: great-circle distance and initial
 * bearing for each leg of a route. Tests sin/cos/atan2/sqrt, squares of very
 * small angles multiplied back by the Earth's radius, and angle wrapping. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define ANN(s) __attribute__((annotate(s)))

static volatile uint32_t seed = 37307u;
static uint32_t rng;

static float uniform(float lo, float hi) {
  rng = rng * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(rng >> 8) / 16777216.0f);
}

#define EARTH_KM 6371.0088
#define PI 3.14159265358979323846
#define POINTS 24

typedef struct {
  double lat, lon;
} waypoint;
typedef struct {
  double km, bearing;
} leg;

static inline double radians(double deg) { return deg * (PI / 180.0); }

static double hav(double angle) {
  double s ANN("scalar()") = sin(angle / 2);
  return s * s;
}

static double distance_km(const waypoint *a, const waypoint *b) {
  double h ANN("scalar()") = hav(radians(b->lat - a->lat)) +
                             cos(radians(a->lat)) * cos(radians(b->lat)) *
                                 hav(radians(b->lon - a->lon));
  return 2 * EARTH_KM * atan2(sqrt(h), sqrt(1 - h));
}

static double bearing_deg(const waypoint *a, const waypoint *b) {
  double p1 ANN("scalar()") = radians(a->lat);
  double p2 ANN("scalar()") = radians(b->lat);
  double dl ANN("scalar()") = radians(b->lon - a->lon);
  double east ANN("scalar()") = sin(dl) * cos(p2);
  double north ANN("scalar()") =
      cos(p1) * sin(p2) - sin(p1) * cos(p2) * cos(dl);
  double deg ANN("scalar()") = atan2(east, north) * (180.0 / PI);
  return deg < 0 ? deg + 360 : deg;
}

__attribute__((noinline)) void kernel(const waypoint *route, int n, leg *legs) {
  for (int i = 0; i + 1 < n; i++) {
    legs[i].km = distance_km(&route[i], &route[i + 1]);
    legs[i].bearing = bearing_deg(&route[i], &route[i + 1]);
  }
}

int main(void) {
  waypoint route[POINTS] ANN(
      "struct[scalar(range(-90, 90)), scalar(range(-180, 180))]");
  leg legs[POINTS - 1] ANN("target('legs') struct[scalar(), scalar()]");

  rng = seed;
  for (int i = 0; i < POINTS; i++) {
    float spread =
        i < POINTS / 2 ? 1.5f : 0.05f; /* cruise, then a search pattern */
    route[i].lat = -33.9 + uniform(-spread, spread);
    route[i].lon = 151.2 + uniform(-spread, spread);
  }
  kernel(route, POINTS, legs);
  for (int i = 0; i < POINTS - 1; i++)
    printf("%.9g %.9g\n", legs[i].km, legs[i].bearing);
  return 0;
}
