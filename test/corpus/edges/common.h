// What the programs in this folder share.

#ifndef TAFFO_TEST_CORPUS_EDGES_COMMON_H
#define TAFFO_TEST_CORPUS_EDGES_COMMON_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ANN(Text) __attribute__((annotate(Text)))
#define KERNEL __attribute__((noinline))

static inline float uniform(float Lo, float Hi) {
  static volatile uint32_t Seed = 2024;
  Seed = Seed * 1664525U + 1013904223U;
  return Lo + (Hi - Lo) * ((float)(Seed >> 8) / 16777216.0F);
}

/// Gives \p X back so that no analysis can tell what it is.
static inline float hidden(float X) {
  volatile float Copy = X;
  return Copy;
}

#endif // TAFFO_TEST_CORPUS_EDGES_COMMON_H
