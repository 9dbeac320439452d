// A matrix that streams through L1 in stripes, and a stripe's products with
// vectors.

#ifndef SAMPLES_SETHET_STRIPES_H
#define SAMPLES_SETHET_STRIPES_H

#include "../common/sample.h"
#include "../common/stream.h"

enum {
  Rows = 512,
  Columns = 192,
  StripeRows = 32,
  Stripes = Rows / StripeRows,
  StripeBytes = StripeRows * Columns * sizeof(real)
};

#pragma omp declare target

static inline real *zeroedRow(void) {
  real *row = allocateL1(Columns * sizeof(real));
  for (int j = 0; j < Columns; j++)
    row[j] = 0;
  return row;
}

/// result = stripe x.
static inline void multiply(real *result, const real *stripe, const real *x) {
#pragma omp parallel for firstprivate(result, stripe, x)
  for (int i = 0; i < StripeRows; i++) {
    real sum = 0;
    for (int j = 0; j < Columns; j++)
      sum += stripe[i * Columns + j] * x[j];
    result[i] = sum;
  }
}

/// total += stripe' x.
static inline void addTransposed(real *total, const real *stripe,
                                 const real *x) {
#pragma omp parallel for firstprivate(total, stripe, x)
  for (int j = 0; j < Columns; j++) {
    real sum = 0;
    for (int i = 0; i < StripeRows; i++)
      sum += stripe[i * Columns + j] * x[i];
    total[j] += sum;
  }
}

#pragma omp end declare target

#endif // SAMPLES_SETHET_STRIPES_H
