// Whether pairs of triangles in space intersect, by Moller's method: each meets
// the other's plane in a segment, and the two segments lie on one line.

#ifndef SAMPLES_AXBENCH_JMEINT_H
#define SAMPLES_AXBENCH_JMEINT_H

#include "../common/sample.h"

typedef real Vector[3];

static real dot(const Vector a, const Vector b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void cross(Vector result, const Vector a, const Vector b) {
  result[0] = a[1] * b[2] - a[2] * b[1];
  result[1] = a[2] * b[0] - a[0] * b[2];
  result[2] = a[0] * b[1] - a[1] * b[0];
}

static void findNormal(Vector normal, Vector corners[3]) {
  Vector first, second;
  for (int i = 0; i < 3; i++) {
    first[i] = corners[1][i] - corners[0][i];
    second[i] = corners[2][i] - corners[0][i];
  }
  cross(normal, first, second);
}

/// The corner that is alone on its side of a plane, or -1 if all three are on
/// one side. A corner in the plane counts as below it.
static int loneCorner(real heights[3], Vector corners[3], const Vector normal,
                      const Vector inPlane) {
  real offset = dot(normal, inPlane);
  for (int i = 0; i < 3; i++)
    heights[i] = dot(normal, corners[i]) - offset;
  int a = heights[0] > 0, b = heights[1] > 0, c = heights[2] > 0;
  return a == b ? (b == c ? -1 : 2) : a == c ? 1 : 0;
}

/// Where the two edges from the lone corner cross the plane, along an axis.
static void findSegment(real ends[2], Vector corners[3], const real heights[3],
                        int lone, int axis) {
  real crossings[2];
  for (int i = 0; i < 2; i++) {
    int other = (lone + 1 + i) % 3;
    real share = heights[lone] / (heights[lone] - heights[other]);
    crossings[i] = corners[lone][axis] +
                   share * (corners[other][axis] - corners[lone][axis]);
  }
  ends[0] = MATH(fmin)(crossings[0], crossings[1]);
  ends[1] = MATH(fmax)(crossings[0], crossings[1]);
}

static int intersect(Vector u[3], Vector v[3]) {
  Vector normalU, normalV, line;
  real heightsU[3], heightsV[3], endsU[2], endsV[2];
  findNormal(normalV, v);
  int loneU = loneCorner(heightsU, u, normalV, v[0]);
  if (loneU < 0)
    return 0;
  findNormal(normalU, u);
  int loneV = loneCorner(heightsV, v, normalU, u[0]);
  if (loneV < 0)
    return 0;

  cross(line, normalU, normalV);
  int axis = 0;
  for (int i = 1; i < 3; i++)
    if (MATH(fabs)(line[i]) > MATH(fabs)(line[axis]))
      axis = i;
  findSegment(endsU, u, heightsU, loneU, axis);
  findSegment(endsV, v, heightsV, loneV, axis);
  return endsU[0] <= endsV[1] && endsV[0] <= endsU[1];
}

#endif // SAMPLES_AXBENCH_JMEINT_H
