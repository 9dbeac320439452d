// Classes by the size of the world, and by whether the triangles of a pair lie
// far apart: those are rejected early, and so run other code.

#include "harness.h"

extern "C" void jmeint(const real *corners, char *hits, int pairs);
extern "C" decltype(jmeint) jmeintStatic;
TAFFO_KERNEL(jmeint);

namespace {
constexpr int PerTriangle = 9, PerPair = 18;

/// Gives the distance from the centroid to the farthest corner.
real findCentroid(const real *triangle, real centroid[3]) {
  for (int axis = 0; axis < 3; axis++)
    centroid[axis] =
        (triangle[axis] + triangle[axis + 3] + triangle[axis + 6]) / 3;
  real radius = 0;
  for (const real *at = triangle; at < triangle + PerTriangle; at += 3)
    radius = fmaxf(radius, std::hypot(at[0] - centroid[0], at[1] - centroid[1],
                                      at[2] - centroid[2]));
  return radius;
}

/// A few pairs are enough: a batch that they misjudge fails a check.
Class classOf(const real *corners, char * /*hits*/, int pairs) {
  constexpr int Sampled = 16;
  real largest = 0, distances = 0, radii = 0;
  for (int i = 0; i < pairs && i < Sampled; i++, corners += PerPair) {
    real a[3], b[3];
    radii += findCentroid(corners, a) + findCentroid(corners + PerTriangle, b);
    distances += std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
    for (int j = 0; j < PerPair; j++)
      largest = fmaxf(largest, fabsf(corners[j]));
  }
  double world = pow(100, ceil(log10f(largest) / 2));
  return Class().with("corners", -world, world).tagged(distances > radii);
}

struct Batch {
  static constexpr int Pairs = 2048;
  Buffer<real> corners{PerPair * Pairs};
  Buffer<char> results{Pairs};

  Batch(real world, bool areApart) {
    real reach = areApart ? world / 4 : world;
    for (int triangle = 0; triangle < 2 * Pairs; triangle++)
      for (int axis = 0; axis < 3; axis++) {
        real middle = uniform(reach - world, world - reach);
        for (int i = axis; i < PerTriangle; i += 3)
          corners.at(triangle * PerTriangle + i) =
              middle + uniform(-reach, reach);
      }
  }
  void run(auto &kernel) { kernel(corners, results, Pairs); }
};
} // namespace

int main() {
  Tuner<jmeint> tuner(classOf, {.Base = 100, .Patience = 0});
  for (real world : {1.0F, 100.0F})
    for (bool areApart : {false, true})
      measureClass<Batch>(tuner, jmeintStatic, world, areApart);
}
