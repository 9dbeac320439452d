// A search that starts from a far number is converted, and gives that number
// where nothing beats it.
// RUN: %twins --measure searches --ratio softFloatCalls=0.05 -- \
// RUN:   --board cv32e40p -O2 %s
// RUN: %twins --ratio softFloatCalls=0.2 -- --board hero -O2 %s
// RUN: %twins --ratio softFloatCalls=0.2 -- --board hero -O2 %s -DREAL=double

#include "Inputs/inputs.h"
#include <float.h>
#include <math.h>

enum { Count = 600 };

static real values[Count] RANGE(-64, 63);
static real unranged[4] = {NAN, INFINITY, 3, NAN};
static real found[6];
static int place;

APART static void searches(int count RANGE(0, 600)) {
  real least = INFINITY, most = -FLT_MAX, odd = 1e9;
#ifdef _OPENMP
#pragma omp target parallel for reduction(min : least) reduction(max : most)   \
    map(to : values) map(least, most)
#endif
  for (int i = 0; i < count; i++) {
    if (values[i] < least)
      least = values[i];
    most = fmax(most, values[i] - 70);
  }
  for (int row = 0; row < count / 20; row++)
    for (int i = 0; i < 20; i++)
      if ((int)values[row * 20 + i] % 2 && odd >= values[row * 20 + i] + row) {
        odd = values[row * 20 + i] + row;
        place = row * 20 + i;
      }
  found[0] = least;
  found[1] = most;
  found[2] = odd;
}

static void specials(int count) {
  real least = INFINITY, most = -INFINITY, last = INFINITY;
  for (int i = 0; i < count; i++) {
    least = fmin(unranged[i], least);
    most = unranged[i] > most ? unranged[i] : most;
    if (!(unranged[i] >= last))
      last = unranged[i];
  }
  found[3] = least;
  found[4] = most;
  found[5] = last;
}

int main(void) {
  FILL(values, Count, whole);
  const int counts[] = {Count, 0, 1, 2, 3};
  for (int round = 0; round < 5; round++) {
    searches(unknown(counts[round]));
    specials(unknown(round));
    printf("%d\n", place);
    for (int i = 0; i < 6; i++)
      printf("%d %.9g\n", fpclassify(found[i]),
             isfinite(found[i]) ? found[i] : 0);
  }
}
