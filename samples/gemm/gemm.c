// D = alpha A B + beta C on HERO. The matrices take three times the L1, so B
// stays there while stripes of A, C and D stream through by DMA.

#include "../common/sample.h"
#include "../common/stream.h"

enum { Rows = 512, Inner = 64, Columns = 64, StripeRows = 32 };

static void gemm(float alpha, const float *a, const float *b, float beta,
                 const float *c, float *d) {
#pragma omp target device(BIGPULP_MEMCPY)                                      \
    map(to : a[0 : Rows * Inner], b[0 : Inner * Columns],                      \
            c[0 : Rows * Columns]) map(from : d[0 : Rows * Columns])
  {
    enum {
      Stripes = Rows / StripeRows,
      BytesOfA = StripeRows * Inner * sizeof(float),
      BytesOfC = StripeRows * Columns * sizeof(float)
    };
    float *localB = copyToL1(b, Inner * Columns * sizeof(float));
    Reader fromA, fromC;
    Writer toD;
    openReader(&fromA, a, BytesOfA, BytesOfA, Stripes);
    openReader(&fromC, c, BytesOfC, BytesOfC, Stripes);
    openWriter(&toD, d, BytesOfC);

    for (int stripe = 0; stripe < Stripes; stripe++) {
      const float *localA = readTile(&fromA);
      const float *localC = readTile(&fromC);
      float *localD = toD.current;
#pragma omp parallel for firstprivate(alpha, beta, localA, localB, localC,     \
                                          localD)
      for (int i = 0; i < StripeRows; i++)
        for (int j = 0; j < Columns; j++) {
          float sum = 0;
          for (int k = 0; k < Inner; k++)
            sum += localA[i * Inner + k] * localB[k * Columns + j];
          localD[i * Columns + j] =
              alpha * sum + beta * localC[i * Columns + j];
        }
      writeTile(&toD);
    }

    closeWriter(&toD);
    closeReader(&fromC);
    closeReader(&fromA);
    hero_l1free(localB);
  }
}

// Only the inputs need ranges; Taffo derives the rest.
static float a[Rows * Inner] ANNOTATE("scalar(range(-1, 1))");
static float b[Inner * Columns] ANNOTATE("scalar(range(-1, 1))");
static float c[Rows * Columns] ANNOTATE("scalar(range(-1, 1))");
static float d[Rows * Columns] ANNOTATE("target('d') scalar()");

int main(void) {
  float alpha ANNOTATE("scalar(range(1, 2))") = uniform(1, 2);
  float beta ANNOTATE("scalar(range(1, 2))") = uniform(1, 2);
  FILL(a, -1, 1);
  FILL(b, -1, 1);
  FILL(c, -1, 1);
  gemm(alpha, a, b, beta, c, d);
  for (int i = 0; i < Rows * Columns; i++)
    printf("%.9g%c", d[i], i % Columns == Columns - 1 ? '\n' : ' ');
  return 0;
}
