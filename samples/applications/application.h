// What the applications share. Each keeps its work in `kernel`, and prints
// rows of numbers.

#ifndef TAFFO_SAMPLES_APPLICATION_H
#define TAFFO_SAMPLES_APPLICATION_H

#include <stdint.h>
#include <stdio.h>

#if __has_include(<taffo.h>)
#include <taffo.h>
#else
#include "../../runtime/include/taffo.h"
#endif

#ifdef UNANNOTATED
#undef TAFFO_ANNOTATE
#define TAFFO_ANNOTATE(text)
#endif

// Multiplies the work.
#ifndef SCALE
#define SCALE 1
#endif

#define KERNEL __attribute__((noinline))

// Noise from -1 to 1 that is the same on every board.
static inline float noise(void) {
  static uint32_t seed = 20270104;
  seed = seed * 1664525U + 1013904223U;
  return (float)(seed >> 8) / 8388608.0f - 1.0f;
}

#endif // TAFFO_SAMPLES_APPLICATION_H
