// Welford's running mean and variance over 200000 readings near 20, range
// [-1000, 1000], in double.

#include "../common.h"

static volatile double spread = 0.05;
static double mean ANN("scalar(range(-1000, 1000) final)"), m2;
static int n;

KERNEL void kernel(double x ANN("scalar(range(-1000, 1000))")) {
  n++;
  double d = x - mean;
  mean += d / n;
  m2 += d * (x - mean);
}

int main(void) {
  for (int i = 1; i <= 200000; i++) {
    kernel(20 + i * 1e-6 + spread * uniform(-1, 1));
    if (i % 40000 == 0)
      printf("%.17g %.17g\n", mean - 20, m2 / n);
  }
}
