// What the samples share: annotations, inputs, output and timing.
//
//   -DUSE_DOUBLE   `real` is double, and not float
//   -DUSE_LONG_DOUBLE  it is long double, to stand in for exact arithmetic
//   -DALL_DIGITS   print more digits than a float has
//   -DMEDIUM       the larger problem size, where a sample has two
//   -DTIME_KERNEL  print the kernel's wall time to stderr
//   -DNOISE=n      change each input by up to n percent, unknown to the
//   compiler -DPRINT_LIMIT  the most elements printed of each array

#ifndef SAMPLES_COMMON_SAMPLE_H
#define SAMPLES_COMMON_SAMPLE_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>

#if defined(USE_LONG_DOUBLE)
typedef long double real;
#define R(literal) literal##L
#define MATH(function) function##l
#define REAL_FORMAT "%.21Lg"
#elif defined(USE_DOUBLE)
typedef double real;
#define R(literal) literal
#define MATH(function) function
#define REAL_FORMAT "%.17g"
#else
typedef float real;
#define R(literal) literal##f
#define MATH(function) function##f
#ifdef ALL_DIGITS
#define REAL_FORMAT "%.17g"
#else
#define REAL_FORMAT "%.9g"
#endif
#endif

#ifdef MEDIUM
#define SIZE(mini, medium) medium
#else
#define SIZE(mini, medium) mini
#endif

#define PI R(3.14159265358979323846)

#define ANNOTATE(text) __attribute__((annotate(text)))
#define TEXT(token) #token
/// An input, or a sum that starts as one.
#define RANGE(lo, hi) ANNOTATE("scalar(range(" TEXT(lo) ", " TEXT(hi) "))")
/// State that is fed back; the range covers all that is ever stored in it.
#define FINAL(lo, hi)                                                          \
  ANNOTATE("scalar(range(" TEXT(lo) ", " TEXT(hi) ") final)")
#define TARGET(name) ANNOTATE("target('" #name "') scalar()")
#define TARGET_RANGE(name, lo, hi)                                             \
  ANNOTATE("target('" #name "') scalar(range(" TEXT(lo) ", " TEXT(hi) "))")
#define TARGET_FINAL(name, lo, hi)                                             \
  ANNOTATE("target('" #name                                                    \
           "') scalar(range(" TEXT(lo) ", " TEXT(hi) ") final)")

/// Kept out of line, so that its cycles can be counted apart.
#define KERNEL __attribute__((noinline))

/// 24 random bits. The state is volatile so that no compiler knows the inputs.
static inline uint32_t randomBits(void) {
  static volatile uint32_t state = 20240607u;
  uint32_t next = state * 1664525u + 1013904223u;
  state = next;
  return (next ^ next >> 15) * 2246822519u >> 8;
}

static inline real uniform(real lo, real hi) {
  real value = lo + (hi - lo) * ((real)randomBits() * R(0x1p-24));
#ifdef NOISE
  static volatile int32_t percent = NOISE;
  int32_t change = ((int32_t)randomBits() - (1 << 23)) * percent / 100;
  value *= (real)((1 << 23) + change) * R(0x1p-23);
#endif
  return value;
}

static inline void fill(real *values, int count, real lo, real hi) {
  for (int i = 0; i < count; i++)
    values[i] = uniform(lo, hi);
}

#ifndef PRINT_LIMIT
#define PRINT_LIMIT SIZE(512, 8192)
#endif

/// Printing costs a simulated core more than most kernels do, so a long array
/// is sampled, with a prime stride that favours no row and no column.
static inline void print(const real *values, int count) {
  enum { Stride = 7919 };
  int step = count > PRINT_LIMIT ? Stride : 1;
  for (int i = 0, at = 0; i < count && i < PRINT_LIMIT; i++) {
    printf(REAL_FORMAT "\n", values[at]);
    at = (at + step) % count;
  }
}

#define ELEMENTS(array) ((int)(sizeof(array) / (sizeof(real))))
#define FILL(array, lo, hi) fill((real *)(array), ELEMENTS(array), lo, hi)
#define PRINT(array) print((const real *)(array), ELEMENTS(array))

#ifdef TIME_KERNEL
#include <time.h>
static inline long long nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}
#define MEASURE(call)                                                          \
  do {                                                                         \
    long long start = nanoseconds();                                           \
    call;                                                                      \
    fprintf(stderr, "kernel-ns %lld\n", nanoseconds() - start);                \
  } while (0)
#else
#define MEASURE(call) call
#endif

#endif // SAMPLES_COMMON_SAMPLE_H
