// Opens every random program. Besides the tuned build there are two plain ones.
// -DEXACT computes in long double and verifies the generator's intervals.
// -DSOURCE computes as written, once for each rounding mode, and finds the rows
// in which a small error could flip a decision.

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ANN(text) __attribute__((annotate(text)))

#ifdef EXACT
typedef long double F, D;
#define FM(function) function##l
#define DM(function) function##l
#else
typedef float F;
typedef double D;
#define FM(function) function##f
#define DM(function) function
#endif

// Inputs are multiplied by two to the power LEVEL, and in the middle rows by
// two to the power MIDDLE_LEVEL instead.
#ifndef LEVEL
#define LEVEL 0
#endif
#ifndef MIDDLE_LEVEL
#define MIDDLE_LEVEL LEVEL
#endif
#define SCALED (LEVEL || MIDDLE_LEVEL)

// The run that is profiled has other inputs, at the level of the annotations.
#ifdef TRAINING
static volatile int levels[2], salt = 1000;
#else
static volatile int levels[2] = {LEVEL, MIDDLE_LEVEL}, salt;
#endif

enum { Rows = 64 };

static volatile unsigned state;
static int row;
/// Trip counts and indices that only a run reveals.
static unsigned pick[3];

static unsigned randomBits(void) {
  unsigned next = state * 1664525u + 1013904223u;
  state = next;
  return (next ^ next >> 15) * 2246822519u >> 8;
}

/// Nothing carries over, so one fragile row doesn't spoil the next.
static void startRow(unsigned seed) {
  state = seed * 7919u + salt + row;
  for (int i = 0; i < 3; i++)
    pick[i] = randomBits();
}

// A macro keeps the call direct, as it is in users' programs.
#define RUN_ROWS(kernel, seed)                                                 \
  for (row = 0; row < Rows; row++)                                             \
  startRow(seed), kernel()

/// The first rows take only the ends of the range.
static inline int between(int lo, int hi) {
  if (row < 4)
    return randomBits() & 1 ? hi : lo;
  return lo + (int)((long long)(hi - lo) * randomBits() >> 24);
}

/// Gives lo to hi units of two to the power \p exponent, as a sensor would. It
/// uses only integers, so that tuning can't change an input.
static __attribute__((noinline)) float sensed(int lo, int hi, int exponent) {
  int units = between(lo, hi);
  unsigned size = abs(units), bits = 0;
  if (size) {
    int top = 31 - __builtin_clz(size);
    exponent += top + 127 + levels[row >= 16 && row < 48];
    bits = (unsigned)(units < 0) << 31 | (unsigned)exponent << 23 |
           (size << (31 - top) >> 8 & 0x7fffff);
  }
  volatile union {
    unsigned bits;
    float real;
  } port = {bits};
  return port.real;
}

#if SCALED
#define COMPUTED(lo, hi, exponent, unit) sensed(lo, hi, exponent)
// A cast that overflows is undefined.
#define CASTABLE(value) FM(fmin)(FM(fmax)(value, -1000.5f), 1000.5f)
#else
// The analysis can prove the range of this input.
#define COMPUTED(lo, hi, exponent, unit)                                       \
  ((F)((int)(randomBits() % ((hi) - (lo) + 1)) + (lo)) * (unit))
#define CASTABLE(value) (value)
#endif

#if defined(EXACT) && !SCALED
static inline void expect(D value, D lo, D hi, int line) {
  if (value >= lo && value <= hi)
    return;
  fprintf(stderr, "generator error: line %d: %Lg is outside [%Lg, %Lg]\n", line,
          value, lo, hi);
  exit(1);
}
#define EXPECT(value, lo, hi) expect(value, lo, hi, __LINE__)
#else
#define EXPECT(value, lo, hi)
#endif

#ifdef SOURCE
#include "ties.h"
#else
#define APART(value, other) (value)
#define OFF_GRID(value, step) (value)
#define RUN(kernel, seed) RUN_ROWS(kernel, seed)
#endif
