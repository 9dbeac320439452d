/* 64-bit multiplication, division and remainder with divisors of every width. */
#include "bench.h"
#define N 1000
int64_t x[N], y[N];
KERNEL uint64_t kernel(void) {
  uint64_t s = 0;
  for (int i = 0; i < N; i++)
    s += (uint64_t)x[i] * y[i] + x[i] / y[i] + (uint64_t)x[i] % (uint64_t)y[i];
  return s;
}
static int64_t rnd64(void) {
  uint64_t h = rnd();
  return (int64_t)(h << 32 | rnd());
}
int main(void) {
  for (int i = 0; i < N; i++) {
    x[i] = rnd64();
    y[i] = rnd64() >> i % 60 | 1;
  }
  MARK(0);
  uint64_t s = kernel();
  MARK(1);
  RESULT(s ^ s >> 32);
}
