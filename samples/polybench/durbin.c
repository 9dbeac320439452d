// Solves the Yule-Walker equations by Durbin's recursion.

#include "../common/sample.h"

enum { N = SIZE(40, 400) };

KERNEL void kernel(real r[N], real y[N]) {
  real next[N];
  real beta FINAL(0.1, 1) = 1;
  real alpha FINAL(-1, 1) = -r[0];
  y[0] = alpha;
  for (int k = 1; k < N; k++) {
    beta *= 1 - alpha * alpha;
    real sum = 0;
    for (int i = 0; i < k; i++)
      sum += r[k - i - 1] * y[i];
    alpha = -(r[k] + sum) / beta;
    for (int i = 0; i < k; i++)
      next[i] = y[i] + alpha * y[k - i - 1];
    for (int i = 0; i < k; i++)
      y[i] = next[i];
    y[k] = alpha;
  }
}

static real r[N] RANGE(-1, 1);
static real y[N] TARGET_FINAL(y, -2, 2);

int main(void) {
  // A measured autocorrelation, with too little noise to make it indefinite.
  real decay FINAL(0, 1) = 1;
  for (int i = 0; i < N; i++) {
    decay *= R(0.55);
    r[i] = decay + uniform(-1, 1) * SIZE(R(0.015), R(0.005));
  }
  MEASURE(kernel(r, y));
  PRINT(y);
  return 0;
}
