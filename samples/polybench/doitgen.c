// Multiplies each innermost row of the tensor A by the matrix C, in place.

#include "../common/sample.h"

enum { NQ = SIZE(8, 40), NR = SIZE(10, 50), NP = SIZE(12, 60) };

KERNEL void kernel(real A[NR][NQ][NP], real C[NP][NP], real row[NP]) {
  for (int r = 0; r < NR; r++)
    for (int q = 0; q < NQ; q++) {
      for (int p = 0; p < NP; p++) {
        row[p] = 0;
        for (int s = 0; s < NP; s++)
          row[p] += A[r][q][s] * C[s][p];
      }
      for (int p = 0; p < NP; p++)
        A[r][q][p] = row[p];
    }
}

static real C[NP][NP] RANGE(-1, 1);
static real row[NP];
static real A[NR][NQ][NP] TARGET_FINAL(A, -SIZE(12, 60), SIZE(12, 60));

int main(void) {
  FILL(A, -1, 1);
  FILL(C, -1, 1);
  MEASURE(kernel(A, C, row));
  PRINT(A);
  return 0;
}
