// Deriche's recursive filter, with PolyBench's coefficients: a causal and an
// anticausal pass along each axis.

#include "../common/sample.h"

enum { W = SIZE(64, 720), H = SIZE(64, 480) };

static void addPasses(real sum[W][H], real first[W][H], real second[W][H]) {
  for (int i = 0; i < W; i++)
    for (int j = 0; j < H; j++)
      sum[i][j] = first[i][j] + second[i][j];
}

KERNEL void kernel(real alpha, real in[W][H], real out[W][H], real causal[W][H],
                   real anticausal[W][H]) {
  real e = MATH(exp)(-alpha), e2 = MATH(exp)(-2 * alpha);
  real k = (1 - e) * (1 - e) / (1 + 2 * alpha * e - MATH(exp)(2 * alpha));
  real a1 = k, a2 = k * e * (alpha - 1), a3 = k * e * (alpha + 1), a4 = -k * e2;
  real b1 = MATH(pow)(2, -alpha), b2 = -e2;

  for (int i = 0; i < W; i++) {
    real x1 = 0, y1 = 0, y2 = 0;
    for (int j = 0; j < H; j++) {
      causal[i][j] = a1 * in[i][j] + a2 * x1 + b1 * y1 + b2 * y2;
      x1 = in[i][j];
      y2 = y1;
      y1 = causal[i][j];
    }
  }
  for (int i = 0; i < W; i++) {
    real x1 = 0, x2 = 0, y1 = 0, y2 = 0;
    for (int j = H - 1; j >= 0; j--) {
      anticausal[i][j] = a3 * x1 + a4 * x2 + b1 * y1 + b2 * y2;
      x2 = x1;
      x1 = in[i][j];
      y2 = y1;
      y1 = anticausal[i][j];
    }
  }
  addPasses(out, causal, anticausal);

  for (int j = 0; j < H; j++) {
    real x1 = 0, y1 = 0, y2 = 0;
    for (int i = 0; i < W; i++) {
      causal[i][j] = a1 * out[i][j] + a2 * x1 + b1 * y1 + b2 * y2;
      x1 = out[i][j];
      y2 = y1;
      y1 = causal[i][j];
    }
  }
  for (int j = 0; j < H; j++) {
    real x1 = 0, x2 = 0, y1 = 0, y2 = 0;
    for (int i = W - 1; i >= 0; i--) {
      anticausal[i][j] = a3 * x1 + a4 * x2 + b1 * y1 + b2 * y2;
      x2 = x1;
      x1 = out[i][j];
      y2 = y1;
      y1 = anticausal[i][j];
    }
  }
  addPasses(out, causal, anticausal);
}

static real in[W][H] RANGE(0, 1);
static real causal[W][H] FINAL(-1, 1), anticausal[W][H] FINAL(-1, 1);
static real out[W][H] TARGET_FINAL(out, -2, 2);

int main(void) {
  real alpha RANGE(0.24, 0.26) = uniform(R(0.24), R(0.26));
  FILL(in, 0, 1);
  MEASURE(kernel(alpha, in, out, causal, anticausal));
  PRINT(out);
  return 0;
}
