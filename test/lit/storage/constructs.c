// OpenMP's ways of passing and combining numbers, all in fixed point.
// DEFINE: %{bare} = --set overflow=trap --set underflow=unchecked
// RUN: %twins --error 1e-5 --ratio softFloatCalls=0.3 -- --board hero -O2 %s
// RUN: %twins --error 1e-5 --ratio softFloatCalls=0 -- --board hero -O2 %s \
// RUN:   %{bare} --set precision=16 | FileCheck %s --implicit-check-not=__omp --implicit-check-not=unknown
// RUN: %twins --error 1e-5 --ratio softFloatCalls=0 -- --board hero -O2 %s \
// RUN:   %{bare} -DREAL=double --set precision=16 | FileCheck %s
// RUN: %twins --error 1e-5 --ratio cycles=1.03 -- --board hero -O2 %s \
// RUN:   --set fpu=hard
// RUN: env OMP_TARGET_OFFLOAD=disabled OMP_NUM_TEAMS=3 %twins --error 1e-5 -- \
// RUN:   --board hero -O2 %s

#include "Inputs/inputs.h"
#include <hero-target.h>

enum { Count = 256 };

#pragma omp declare target
// CHECK: 'weights': s
real weights[4] RANGE(0, 1) = {0.1, 0.2, 0.3, 0.4};
APART static real weighed(real value, int place) {
  return value * weights[place & 3];
}
static real tile[Count] HERO_L1_BSS;
#pragma omp end declare target

// CHECK: 'values': s
static real values[Count] RANGE(-1, 1);
// CHECK: 'results': s
static real results[Count] RANGE(-200, 200);

static void print(void) {
  for (int i = 0; i < Count; i++)
    printf("%.9g\n", results[i]);
}

static void capturedScalars(char *untyped) {
  float single RANGE(-1, 1) = fraction();
  double twice RANGE(-1, 1) = fraction();
  signed char tiny = draw() % 16;
  short small RANGE(0, 15) = draw() % 16;
  long long large RANGE(0, 15) = draw() % 16;
#pragma omp target map(to : untyped[0 : sizeof values]) map(from : results)
#pragma omp parallel for
  for (int i = 0; i < Count; i++)
    results[i] = ((real *)untyped)[i] * (single + twice + tiny + small + large);
  print();
}

static void sums(void) {
  real total = 0, highest = -1;
  // An atomic sum is converted only if it is one instruction.
  float counted = 0;
#pragma omp target map(to : values) map(total, highest, counted)
  {
#pragma omp parallel for reduction(+ : total)
    for (int i = 0; i < Count; i++)
      total += weighed(values[i] * values[i], i);
#pragma omp parallel for
    for (int i = 0; i < Count; i++) {
#pragma omp atomic
      counted += (float)(values[i] * values[i]);
#pragma omp critical
      if (values[i] > highest)
        highest = values[i];
    }
  }
  printf("%.9g %.9g %.9g\n", total * 100, highest * 100, counted * 100);
}

static void residentData(void) {
#pragma omp target enter data map(to : values) map(alloc : results)
  for (int round = 0; round < 2; round++) {
    weights[round] = fraction() / 2 + 0.5;
#pragma omp target update to(weights)
#pragma omp target
#pragma omp parallel for
    for (int i = 0; i < Count; i++)
      results[i] = weighed(values[i], i) * 100;
#pragma omp target update from(results)
    print();
  }
#pragma omp target exit data map(delete : values, results)
}

static void teams(int count RANGE(0, 256)) {
  real total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)          \
    map(to : values) map(total)
  for (int i = 0; i < count; i++)
    total += values[i] * values[i];
  printf("%.9g\n", total * 100);
#pragma omp target teams distribute parallel for dist_schedule(static, 48)     \
    num_teams(4) map(to : values) map(from : results)
  for (int i = 0; i < Count; i++)
    results[i] = values[i] * 100;
  print();
}

static void staticTile(void) {
#pragma omp target map(to : values) map(from : results)
  {
    hero_memcpy_host2dev(tile, values, sizeof tile);
#pragma omp parallel for
    for (int i = 0; i < Count; i++)
      results[i] = tile[i] * tile[Count - 1 - i] * 100;
  }
  print();
}

int main(void) {
  FILL(values, Count, fraction);
  capturedScalars((char *)values);
  sums();
  residentData();
  teams(unknown(250));
  staticTile();
}
