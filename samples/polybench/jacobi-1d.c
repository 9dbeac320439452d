// Jacobi relaxation with a three-point stencil.

#include "../common/sample.h"

enum { Steps = SIZE(20, 100), N = SIZE(30, 400) };

static inline void step(real to[N], real from[N]) {
  for (int i = 1; i < N - 1; i++)
    to[i] = R(0.33333) * (from[i - 1] + from[i] + from[i + 1]);
}

KERNEL void kernel(real A[N], real B[N]) {
  for (int t = 0; t < Steps; t++) {
    step(B, A);
    step(A, B);
  }
}

static real A[N] TARGET_FINAL(A, -2, 2);
static real B[N] FINAL(-2, 2);

int main(void) {
  FILL(A, -1, 1);
  FILL(B, -1, 1);
  MEASURE(kernel(A, B));
  PRINT(A);
  return 0;
}
