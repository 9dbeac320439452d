/* Q16.16 matrix product with 64-bit intermediate products. */
#include "bench.h"
#define N 24
int32_t a[N][N], b[N][N], c[N][N];
KERNEL void kernel(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      int32_t s = 0;
      for (int k = 0; k < N; k++)
        s += (int32_t)((int64_t)a[i][k] * b[k][j] >> 16);
      c[i][j] = s;
    }
}
int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      a[i][j] = (int32_t)rnd() >> 13;
      b[i][j] = (int32_t)rnd() >> 13;
    }
  MARK(0);
  kernel();
  MARK(1);
  uint32_t h = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      h = h * 31 + (uint32_t)(c[i][j]);
  RESULT(h);
}
