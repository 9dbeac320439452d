/* Single-precision matrix product (soft float on rv32imac). */
#include "bench.h"
#define N 24
float a[N][N], b[N][N], c[N][N];
KERNEL void kernel(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      float s = 0;
      for (int k = 0; k < N; k++)
        s += a[i][k] * b[k][j];
      c[i][j] = s;
    }
}
int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      a[i][j] = ((int32_t)rnd() >> 13) * 0x1p-16f;
      b[i][j] = ((int32_t)rnd() >> 13) * 0x1p-16f;
    }
  MARK(0);
  kernel();
  MARK(1);
  uint32_t h = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      h = h * 31 + bits(c[i][j]);
  RESULT(h);
}
