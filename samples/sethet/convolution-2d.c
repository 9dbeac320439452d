// A 3x3 convolution on HERO. Each stripe of the input brings two more rows.

#include "../common/sample.h"
#include "../common/stream.h"

enum {
  Rows = 256,
  Columns = 256,
  InColumns = Columns + 2,
  InCount = (Rows + 2) * InColumns,
  StripeRows = 16
};

static inline real weigh(const real *top) {
  const real *middle = top + InColumns, *bottom = middle + InColumns;
  return R(0.2) * top[0] + R(0.5) * top[1] - R(0.8) * top[2] -
         R(0.3) * middle[0] + R(0.6) * middle[1] - R(0.9) * middle[2] +
         R(0.4) * bottom[0] + R(0.7) * bottom[1] + R(0.1) * bottom[2];
}

KERNEL void kernel(const real *a, real *b) {
#pragma omp target map(to : a[0 : InCount]) map(from : b[0 : Rows * Columns])
  {
    enum { RowBytes = InColumns * sizeof(real), Stripes = Rows / StripeRows };
    Reader reader;
    Writer writer;
    openReader(&reader, a, (StripeRows + 2) * RowBytes, StripeRows * RowBytes,
               Stripes);
    openWriter(&writer, b, StripeRows * Columns * sizeof(real));
    for (int t = 0; t < Stripes; t++) {
      const real *in = readTile(&reader);
      real *out = writer.current;
#pragma omp parallel for firstprivate(in, out)
      for (int i = 0; i < StripeRows; i++)
        for (int j = 0; j < Columns; j++)
          out[i * Columns + j] = weigh(in + i * InColumns + j);
      writeTile(&writer);
    }
    closeWriter(&writer);
    closeReader(&reader);
  }
}

static real a[InCount] RANGE(-1, 1);
static real b[Rows * Columns] TARGET(b);

int main(void) {
  FILL(a, -1, 1);
  kernel(a, b);
  PRINT(b);
  return 0;
}
