#include <stdio.h>

#define RANGE(lo, hi)                                                          \
  __attribute__((annotate("scalar(range(" #lo "," #hi "))")))
#define FINAL(lo, hi)                                                          \
  __attribute__((annotate("scalar(range(" #lo "," #hi ") final)")))
#define APART __attribute__((noinline))

static inline float uniform(float lo, float hi) {
  static volatile unsigned state = 1;
  state = state * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(state >> 8) * 0x1p-24f);
}

#define EACH(array, i) for (unsigned i = 0; i < sizeof(array) / 4; i++)
#define FILL(array, lo, hi) EACH(array, i)((float *)array)[i] = uniform(lo, hi)
#define PRINT(array) EACH(array, i) printf("%.9g\n", ((float *)array)[i])
