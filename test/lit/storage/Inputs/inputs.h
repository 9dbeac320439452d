// Numbers that no compiler can know. The whole ones are exact in every format,
// so a tuned program must print just what its float build does.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef REAL
#define REAL float
#endif
typedef REAL real;

#define TEXT(token) #token
#define RANGE(lo, hi)                                                          \
  __attribute__((annotate("scalar(range(" TEXT(lo) "," TEXT(hi) "))")))
#define APART __attribute__((noinline))

static volatile unsigned seed = 1;
static inline unsigned draw(void) {
  seed = seed * 1664525u + 1013904223u;
  return seed >> 16;
}
/// From -64 to 63.
static inline real whole(void) { return (real)((int)(draw() & 127) - 64); }
/// From -1 to 1.
static inline real fraction(void) { return (real)draw() / 32768.3f - 1; }
static inline int unknown(int value) {
  volatile int hidden = value;
  return hidden;
}

#define FILL(array, count, source)                                             \
  for (int at = 0; at < (count); at++)                                         \
  (array)[at] = source()
/// Depends on the place of every element.
#define DIGEST(array, count)                                                   \
  do {                                                                         \
    unsigned digest = 0;                                                       \
    for (int at = 0; at < (count); at++)                                       \
      digest = digest * 31 + (int)(array)[at];                                 \
    printf("%u\n", digest);                                                    \
  } while (0)
