// G = (A B) (C D).

#include "../common/sample.h"

enum {
  NI = SIZE(16, 180),
  NJ = SIZE(18, 190),
  NK = SIZE(20, 200),
  NL = SIZE(22, 210),
  NM = SIZE(24, 220)
};

KERNEL void kernel(real A[NI][NK], real B[NK][NJ], real C[NJ][NM],
                   real D[NM][NL], real AB[NI][NJ], real CD[NJ][NL],
                   real G[NI][NL]) {
  for (int i = 0; i < NI; i++)
    for (int j = 0; j < NJ; j++) {
      AB[i][j] = 0;
      for (int k = 0; k < NK; k++)
        AB[i][j] += A[i][k] * B[k][j];
    }
  for (int i = 0; i < NJ; i++)
    for (int j = 0; j < NL; j++) {
      CD[i][j] = 0;
      for (int k = 0; k < NM; k++)
        CD[i][j] += C[i][k] * D[k][j];
    }
  for (int i = 0; i < NI; i++)
    for (int j = 0; j < NL; j++) {
      G[i][j] = 0;
      for (int k = 0; k < NJ; k++)
        G[i][j] += AB[i][k] * CD[k][j];
    }
}

static real A[NI][NK] RANGE(-1, 1);
static real B[NK][NJ] RANGE(-1, 1);
static real C[NJ][NM] RANGE(-1, 1);
static real D[NM][NL] RANGE(-1, 1);
static real AB[NI][NJ], CD[NJ][NL];
static real G[NI][NL] TARGET(G);

int main(void) {
  FILL(A, -1, 1);
  FILL(B, -1, 1);
  FILL(C, -1, 1);
  FILL(D, -1, 1);
  MEASURE(kernel(A, B, C, D, AB, CD, G));
  PRINT(G);
  return 0;
}
