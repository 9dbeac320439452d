// A wave without a range gets a guessed one, and gives the same whole numbers.
// RUN: %twins --measure kernel --ratio cycles=0.15 -- --board cv32e40p -O2 %s
// RUN: %twins --measure kernel --ratio cycles=0.15 -- --board cortex-m3 -O2 \
// RUN:   -DREAL=double --set precision=16 %s

// One that outgrows the guess carries on in float.
// RUN: %twins --error 1e-5 --measure kernel --ratio cycles=1.4 -- \
// RUN:   --board cv32e40p -O2 -DGAIN=3 %s

#include "Inputs/inputs.h"

#ifndef GAIN
#define GAIN 1
#endif

enum { N = 64 };
static real now[N] RANGE(-64, 64), before[N] RANGE(-64, 64);

APART static void kernel(int first, int end, int gain) {
  for (int step = 0; step < 30; step++) {
    for (int i = first + 1; i < end - 1; i++)
      before[i] = now[i - 1] + now[i + 1] - before[i];
    for (int i = first + 1; i < end - 1; i++) {
      real next = before[i - 1] + before[i + 1];
      now[i] = (gain == 1 ? next : 3 * next) - now[i];
    }
  }
}

int main(void) {
  FILL(now, N, whole);
  FILL(before, N, whole);
#pragma omp parallel for
  for (int half = 0; half < 2; half++)
    kernel(half * N / 2, (half + 1) * N / 2, unknown(GAIN));
  for (int i = 0; i < N; i++)
    printf("%.9g\n", now[i]);
}
