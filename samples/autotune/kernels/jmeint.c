#include "../../axbench/jmeint.h"

/// Each pair has six corners.
void jmeint(const real *corners RANGE(-100, 100), char *hits, int pairs) {
  Vector(*triangles)[2][3] = (Vector(*)[2][3])corners;
  for (int i = 0; i < pairs; i++)
    hits[i] = (char)intersect(triangles[i][0], triangles[i][1]);
}
