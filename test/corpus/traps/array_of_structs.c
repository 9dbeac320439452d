/* Records that interleave integers with floats and a double of very different
 * ranges. Tests per-field formats, padding and pointer steps over the records.
 * Must convert. */
#include <stdint.h>
#include <stdio.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 48784u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}
typedef struct {
  uint8_t id;
  float strain;
  int16_t count;
  double pascal;
  float score;
} record;

__attribute__((noinline)) void kernel(record *r, const record *end) {
  for (; r != end; r++) {
    r->score = r->strain * 500.0f + r->pascal / 200000.0;
    r->count += r->id;
  }
}

int main(void) {
  record table[10] ANN(
      "target('table') struct[void, scalar(range(-0.002, 0.002)), void,"
      "scalar(range(0, 200000)), scalar()]");
  for (int i = 0; i < 10; i++) {
    table[i].id = (uint8_t)i;
    table[i].count = -4;
    table[i].strain = uniform(-0.002f, 0.002f);
    table[i].pascal = uniform(0, 200000);
  }
  kernel(table, table + 10);
  for (int i = 0; i < 10; i++)
    printf("%.9g %.9g\n", table[i].score, table[i].count / 4.0);
  return 0;
}
