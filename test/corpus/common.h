// What the programs in precision, levels and profiles share.

#ifndef TAFFO_TEST_CORPUS_COMMON_H
#define TAFFO_TEST_CORPUS_COMMON_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ANN(Text) __attribute__((annotate(Text)))
#define KERNEL __attribute__((noinline))

static inline double uniform(double Lo, double Hi) {
  static volatile uint32_t Seed = 12345;
  Seed = Seed * 1664525U + 1013904223U;
  return Lo + (Hi - Lo) * (Seed / 4294967296.0);
}

/// Lies between -1 and 1.
static inline float noise(void) {
  static volatile uint32_t Seed = 90210;
  Seed = Seed * 1664525U + 1013904223U;
  return (int32_t)Seed / 2147483648.0F;
}

static inline int16_t readAdc(void) {
  static volatile uint32_t Seed = 4711;
  Seed = Seed * 1664525U + 1013904223U;
  return (int16_t)(Seed >> 16);
}

#endif // TAFFO_TEST_CORPUS_COMMON_H
