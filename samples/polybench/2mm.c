// D = alpha A B C + beta D.

#include "../common/sample.h"

enum {
  NI = SIZE(16, 180),
  NJ = SIZE(18, 190),
  NK = SIZE(22, 210),
  NL = SIZE(24, 220)
};

KERNEL void kernel(real alpha, real beta, real AB[NI][NJ], real A[NI][NK],
                   real B[NK][NJ], real C[NJ][NL], real D[NI][NL]) {
  for (int i = 0; i < NI; i++)
    for (int j = 0; j < NJ; j++) {
      AB[i][j] = 0;
      for (int k = 0; k < NK; k++)
        AB[i][j] += alpha * A[i][k] * B[k][j];
    }
  for (int i = 0; i < NI; i++)
    for (int j = 0; j < NL; j++) {
      D[i][j] *= beta;
      for (int k = 0; k < NJ; k++)
        D[i][j] += AB[i][k] * C[k][j];
    }
}

static real A[NI][NK] RANGE(-1, 1);
static real B[NK][NJ] RANGE(-1, 1);
static real C[NJ][NL] RANGE(-1, 1);
static real AB[NI][NJ];
static real D[NI][NL] TARGET_RANGE(D, -1, 1);

int main(void) {
  real alpha RANGE(1, 2) = uniform(1, 2);
  real beta RANGE(1, 2) = uniform(1, 2);
  FILL(A, -1, 1);
  FILL(B, -1, 1);
  FILL(C, -1, 1);
  FILL(D, -1, 1);
  MEASURE(kernel(alpha, beta, AB, A, B, C, D));
  PRINT(D);
  return 0;
}
