// C = alpha A B + beta C.

#include "../common/sample.h"

enum { NI = SIZE(20, 200), NJ = SIZE(25, 220), NK = SIZE(30, 240) };

KERNEL void kernel(real alpha, real beta, real C[NI][NJ], real A[NI][NK],
                   real B[NK][NJ]) {
  for (int i = 0; i < NI; i++) {
    for (int j = 0; j < NJ; j++)
      C[i][j] *= beta;
    for (int k = 0; k < NK; k++)
      for (int j = 0; j < NJ; j++)
        C[i][j] += alpha * A[i][k] * B[k][j];
  }
}

static real A[NI][NK] RANGE(-1, 1);
static real B[NK][NJ] RANGE(-1, 1);
static real C[NI][NJ] TARGET_RANGE(C, -1, 1);

int main(void) {
  real alpha RANGE(1, 2) = uniform(1, 2);
  real beta RANGE(1, 2) = uniform(1, 2);
  FILL(A, -1, 1);
  FILL(B, -1, 1);
  FILL(C, -1, 1);
  MEASURE(kernel(alpha, beta, C, A, B));
  PRINT(C);
  return 0;
}
