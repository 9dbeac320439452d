// Opens every random program. Besides the tuned build there are two plain ones:
// -DEXACT computes in long double, verifies the annotations and marks each row
// in which a small error could flip a decision; -DSINGLE computes all in float.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ANN(text) __attribute__((annotate(text)))

#if defined(EXACT)
typedef long double F, D;
#define FM(function) function##l
#define DM(function) function##l
#elif defined(SINGLE)
typedef float F, D;
#define FM(function) function##f
#define DM(function) function##f
#else
typedef float F;
typedef double D;
#define FM(function) function##f
#define DM(function) function
#endif

static int fragile;

#ifdef EXACT
static inline D apart(D value, D other, D margin) {
  fragile |= fabsl(value - other) < margin;
  return value;
}
static inline D offGrid(D value, D step, D margin) {
  return apart(value, step * roundl(value / step), margin);
}
static inline void expect(D value, D lo, D hi, int line) {
  if (value >= lo && value <= hi)
    return;
  fprintf(stderr, "generator error: line %d: %Lg is outside [%Lg, %Lg]\n", line,
          value, lo, hi);
  exit(1);
}
#define APART(value, other, margin) apart(value, other, margin)
#define OFF_GRID(value, step, margin) offGrid(value, step, margin)
#define EXPECT(value, lo, hi) expect(value, lo, hi, __LINE__)
#else
#define APART(value, other, margin) (value)
#define OFF_GRID(value, step, margin) (value)
#define EXPECT(value, lo, hi)
#endif

enum { Rows = 32 };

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
static void startRow(unsigned seed, int index) {
  state = seed * 7919u + index;
  row = index;
  fragile = 0;
  for (int i = 0; i < 3; i++)
    pick[i] = randomBits();
}

/// The first rows take only the ends of the range.
static inline D uniform(D lo, D hi) {
  D share = row < 4 ? (D)(randomBits() & 1) : (D)randomBits() / 16777216;
  return lo * (1 - share) + hi * share;
}

/// Hides a value from the analysis, as reading it from a sensor would.
static inline D sensed(D value) {
  volatile D port = value;
  return port;
}
