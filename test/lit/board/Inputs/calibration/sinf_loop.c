/* The C library's sinf over [-8, 8). */
#include "bench.h"
#include <math.h>
#define N 256
float x[N], y[N];
KERNEL void kernel(void) {
  for (int i = 0; i < N; i++)
    y[i] = sinf(x[i]);
}
int main(void) {
  for (int i = 0; i < N; i++)
    x[i] = (i - N / 2) * 0.0625f;
  MARK(0);
  kernel();
  MARK(1);
  uint32_t h = 0;
  for (int i = 0; i < N; i++)
    h = h * 31 + (int32_t)(y[i] * 256);
  RESULT(h);
}
