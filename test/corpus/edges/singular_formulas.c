// Formulas that meet zero divisors and leave their domains, now and then. Each
// NaN and infinity must come out where float has one, and a tiny divisor must
// keep its digits. Must convert unguarded.

#include <math.h>
#include <stdio.h>

#define RANGE(text) __attribute__((annotate("scalar(range(" text "))")))

enum { Count = 400, Columns = 5 };
static float xs[Count] RANGE("-4, 4"), ys[Count] RANGE("-4, 4");
static float results[Count][Columns];

__attribute__((noinline)) void kernel(void) {
  for (int i = 0; i < Count; i++) {
    float x = xs[i], y = ys[i];
    float slope = y / x;
    results[i][0] = atanf(slope);
    results[i][1] = slope * x;
    float root = sqrtf(18 - x * x - y * y);
    results[i][2] = root > 2 ? sinf(root) : cosf(root);
    results[i][3] = logf(x + 3.5f) * y;
    results[i][4] = asinf(x * y / 12);
  }
}

int main(void) {
  static volatile unsigned seed = 7;
  for (int i = 0; i < Count; i++) {
    seed = seed * 1664525u + 1013904223u;
    xs[i] = (float)((int)(seed >> 24) - 128) / 32;
    ys[i] = (float)((int)(seed >> 16 & 255) - 128) / 32;
    if (i % 100 == 0)
      xs[i] = (float)(i % 200) * 0x1p-20f;
  }
  ys[200] = 0;
  kernel();
  for (int i = 0; i < Count; i++)
    for (int c = 0; c < Columns; c++) {
      float y = results[i][c];
      printf("%.7g%c",
             isnan(y)   ? -9.0
             : isinf(y) ? 9.0
                        : y,
             c + 1 < Columns ? ' ' : '\n');
    }
  return 0;
}
