// Products of a tall matrix, which streams through L1, and a square one, which
// stays there. Define Side before including this.

#ifndef SAMPLES_SETHET_PRODUCT_H
#define SAMPLES_SETHET_PRODUCT_H

#include "../common/sample.h"
#include "../common/stream.h"

enum { StripeRows = 32, StripeBytes = StripeRows * Side * sizeof(real) };

#pragma omp declare target

static inline real rowTimesColumn(const real *row, const real *column) {
  real sum = 0;
  for (int k = 0; k < Side; k++)
    sum += row[k] * column[k * Side];
  return sum;
}

/// product = a b.
static inline void multiply(int rows, const real *a, const real *b,
                            real *product) {
  real *localB = copyToL1(b, Side * Side * sizeof(real));
  Reader fromA;
  Writer toProduct;
  openReader(&fromA, a, StripeBytes, StripeBytes, rows / StripeRows);
  openWriter(&toProduct, product, StripeBytes);
  for (int stripe = 0; stripe < rows / StripeRows; stripe++) {
    const real *localA = readTile(&fromA);
    real *out = toProduct.current;
#pragma omp parallel for firstprivate(localA, localB, out)
    for (int i = 0; i < StripeRows; i++)
      for (int j = 0; j < Side; j++)
        out[i * Side + j] = rowTimesColumn(localA + i * Side, localB + j);
    writeTile(&toProduct);
  }
  closeWriter(&toProduct);
  closeReader(&fromA);
  hero_l1free(localB);
}

/// c = alpha a b + beta c.
static inline void multiplyAndAdd(int rows, real alpha, const real *a,
                                  const real *b, real beta, real *c) {
  real *localB = copyToL1(b, Side * Side * sizeof(real));
  Reader fromA, fromC;
  Writer toC;
  openReader(&fromA, a, StripeBytes, StripeBytes, rows / StripeRows);
  openReader(&fromC, c, StripeBytes, StripeBytes, rows / StripeRows);
  openWriter(&toC, c, StripeBytes);
  for (int stripe = 0; stripe < rows / StripeRows; stripe++) {
    const real *localA = readTile(&fromA);
    const real *old = readTile(&fromC);
    real *out = toC.current;
#pragma omp parallel for firstprivate(alpha, beta, localA, localB, old, out)
    for (int i = 0; i < StripeRows; i++)
      for (int j = 0; j < Side; j++)
        out[i * Side + j] =
            alpha * rowTimesColumn(localA + i * Side, localB + j) +
            beta * old[i * Side + j];
    writeTile(&toC);
  }
  closeWriter(&toC);
  closeReader(&fromC);
  closeReader(&fromA);
  hero_l1free(localB);
}

#pragma omp end declare target

#endif // SAMPLES_SETHET_PRODUCT_H
