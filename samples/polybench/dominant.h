// Random matrices for the solvers, which don't pivot.

#ifndef SAMPLES_POLYBENCH_DOMINANT_H
#define SAMPLES_POLYBENCH_DOMINANT_H

#include "../common/sample.h"

/// No element exceeds this, during a factorisation either.
#define LIMIT SIZE(30, 90)

/// Off the diagonal, the matrix has a norm near 1.2 sqrt(n). A diagonal above
/// that keeps it well conditioned, and its lower half positive definite.
static inline void fillDominant(real *matrix, int n) {
  fill(matrix, n * n, -1, 1);
  for (int i = 0; i < n; i++)
    matrix[i * n + i] = uniform(SIZE(10, 30), SIZE(20, 60));
}

#endif // SAMPLES_POLYBENCH_DOMINANT_H
