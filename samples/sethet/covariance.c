// The covariances between the columns of a table on HERO, in two passes.

#include "../common/sample.h"
#include "../common/stream.h"

enum {
  Rows = 4096,
  Columns = 24,
  StripeRows = 128,
  Stripes = Rows / StripeRows,
  StripeBytes = StripeRows * Columns * sizeof(real)
};

#pragma omp declare target

static void sumColumns(const real *data, real *totals) {
  Reader reader;
  openReader(&reader, data, StripeBytes, StripeBytes, Stripes);
  for (int j = 0; j < Columns; j++)
    totals[j] = 0;
  for (int t = 0; t < Stripes; t++) {
    const real *stripe = readTile(&reader);
#pragma omp parallel for firstprivate(stripe, totals)
    for (int j = 0; j < Columns; j++) {
      real sum = 0;
      for (int i = 0; i < StripeRows; i++)
        sum += stripe[i * Columns + j];
      totals[j] += sum;
    }
  }
  closeReader(&reader);
}

/// Fills the upper half of `products`.
static void sumProducts(const real *data, const real *totals, real *products) {
  Reader reader;
  openReader(&reader, data, StripeBytes, StripeBytes, Stripes);
  real *centred = allocateL1(StripeBytes);
  for (int i = 0; i < Columns * Columns; i++)
    products[i] = 0;
  for (int t = 0; t < Stripes; t++) {
    const real *stripe = readTile(&reader);
#pragma omp parallel firstprivate(stripe, totals, centred, products)
    {
#pragma omp for
      for (int j = 0; j < Columns; j++) {
        real mean = totals[j] / Rows;
        for (int i = 0; i < StripeRows; i++)
          centred[i * Columns + j] = stripe[i * Columns + j] - mean;
      }
      // Longest rows first, so that the cores finish together.
#pragma omp for schedule(dynamic)
      for (int i = 0; i < Columns; i++)
        for (int j = i; j < Columns; j++) {
          real sum = 0;
          for (int k = 0; k < StripeRows; k++)
            sum += centred[k * Columns + i] * centred[k * Columns + j];
          products[i * Columns + j] += sum;
        }
    }
  }
  hero_l1free(centred);
  closeReader(&reader);
}

#pragma omp end declare target

KERNEL void kernel(const real *data, real *cov) {
#pragma omp target map(to : data[0 : Rows * Columns])                          \
    map(from : cov[0 : Columns * Columns])
  {
    enum { SquareBytes = Columns * Columns * sizeof(real) };
    real *totals = allocateL1(Columns * sizeof(real));
    real *products = allocateL1(SquareBytes);
    real *localCov = allocateL1(SquareBytes);
    sumColumns(data, totals);
    sumProducts(data, totals, products);
#pragma omp parallel for firstprivate(products, localCov)
    for (int i = 0; i < Columns; i++)
      for (int j = i; j < Columns; j++)
        localCov[i * Columns + j] = localCov[j * Columns + i] =
            products[i * Columns + j] / (Rows - 1);
    hero_memcpy_dev2host(cov, localCov, SquareBytes);
    hero_l1free(localCov);
    hero_l1free(products);
    hero_l1free(totals);
  }
}

static real data[Rows * Columns] RANGE(0, 10);
static real cov[Columns * Columns] TARGET(cov);

int main(void) {
  // The columns of a row share a part, so they are correlated.
  for (int i = 0; i < Rows; i++) {
    real shared = uniform(0, 4);
    for (int j = 0; j < Columns; j++)
      data[i * Columns + j] = shared + uniform(0, 6);
  }
  kernel(data, cov);
  PRINT(cov);
  return 0;
}
