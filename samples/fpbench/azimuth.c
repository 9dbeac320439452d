// The bearing from one point on a sphere to another.

#include "../common/sample.h"

static real formula(real lat1, real lat2, real lon1, real lon2) {
  real apart = lon2 - lon1;
  real cosLat2 = MATH(cos)(lat2);
  real east = cosLat2 * MATH(sin)(apart);
  real north = MATH(cos)(lat1) * MATH(sin)(lat2) -
               MATH(sin)(lat1) * cosLat2 * MATH(cos)(apart);
  return MATH(atan)(east / north);
}

#define INPUTS(X)                                                              \
  X(lat1, 0, 0.4)                                                              \
  X(lat2, 0.5, 1) X(lon1, 0, 3.14159265) X(lon2, -3.14159265, -0.5)
#define CALL formula(lat1, lat2, lon1, lon2)
#include "harness.h"
