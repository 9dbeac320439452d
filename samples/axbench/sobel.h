// The Sobel operator.

#ifndef SAMPLES_AXBENCH_SOBEL_H
#define SAMPLES_AXBENCH_SOBEL_H

#include "../common/sample.h"

/// The gradient's length at the centre of the 3x3 window that starts at
/// `above`, limited to 1.
static inline real edgeStrength(const real *above, int rowLength) {
  const real *level = above + rowLength, *below = level + rowLength;
  real across = (above[2] + 2 * level[2] + below[2]) -
                (above[0] + 2 * level[0] + below[0]);
  real down = (below[0] + 2 * below[1] + below[2]) -
              (above[0] + 2 * above[1] + above[2]);
  real length = MATH(sqrt)(across * across + down * down);
  return length > 1 ? 1 : length;
}

#endif // SAMPLES_AXBENCH_SOBEL_H
