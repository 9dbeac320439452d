#include "../../axbench/sobel.h"

/// The shades of a square picture have `depth` bits; `grey` is scratch.
void sobel(const real *shades RANGE(0, 65535), int depth RANGE(1, 16),
           real *grey FINAL(0, 1), real *edges TARGET(edges), int side) {
  real white = (real)((1 << depth) - 1);
  for (int i = 0; i < side * side; i++)
    grey[i] = shades[i] / white;
  for (int y = 0; y < side - 2; y++)
    for (int x = 0; x < side - 2; x++)
      edges[y * (side - 2) + x] = edgeStrength(grey + y * side + x, side);
}
