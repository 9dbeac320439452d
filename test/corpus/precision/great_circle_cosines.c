// Metres between two positions by the spherical law of cosines, in double.
// Tests that a value which reaches acos close to 1 keeps enough bits: a
// position is 0 m from itself, and the others are 13 m to 763 km away.

#include "../common.h"

#define LATITUDE ANN("scalar(range(-90, 90))")
#define LONGITUDE ANN("scalar(range(-180, 180))")
#define RAD 0.017453292519943295
static volatile double places[][2] = {{48.2, 16.37},    {48.2001, 16.3701},
                                      {48.201, 16.372}, {48.21, 16.39},
                                      {48.3, 16.5},     {41.9, 12.5}};

KERNEL double kernel(double lat1 LATITUDE, double lon1 LONGITUDE,
                     double lat2 LATITUDE, double lon2 LONGITUDE) {
  double c = sin(lat1 * RAD) * sin(lat2 * RAD) +
             cos(lat1 * RAD) * cos(lat2 * RAD) * cos((lon2 - lon1) * RAD);
  return 6371000 * acos(fmax(-1, fmin(c, 1)));
}

int main(void) {
  for (int i = 0; i < 6; i++)
    printf("%.17g\n",
           kernel(places[0][0], places[0][1], places[i][0], places[i][1]));
  return 0;
}
