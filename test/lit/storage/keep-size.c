// Converted arrays whose bytes the program counts on keep their size.
// RUN: %twins -- --board host-soft -O2 %s \
// RUN:   | FileCheck %s --implicit-check-not=narrowed

#include "Inputs/inputs.h"
#include <stdint.h>

// CHECK: 'records{{.*}}: s
static struct {
  real weight;
  int count;
} records[16] __attribute__((annotate("struct[scalar(range(-64,63)), void]")));
// CHECK: 'tested': s
static _Alignas(64) real tested[16] RANGE(-64, 63);
// CHECK: 'neighbour': s
static real neighbour[16] RANGE(-64, 63);

typedef struct {
  real parts[16];
} Block;
// CHECK: 'block{{.*}}: s
static Block block RANGE(-64, 63);
APART static void byValue(Block copy) { DIGEST(copy.parts, unknown(16)); }

int main(void) {
  int count = unknown(16);
  for (int i = 0; i < count; i++) {
    records[i].weight = whole();
    records[i].count = 1000000 + i;
  }
  for (int i = 0; i < count; i++)
    printf("%d %d\n", (int)records[i].weight, records[i].count);

  FILL(tested, count, whole);
  DIGEST(tested, count);
  printf("%d\n", (int)((uintptr_t)&tested[unknown(5)] & 63));

  // One step serves both this array and one of integers.
  static int integers[16];
  FILL(neighbour, count, whole);
  void *either = unknown(1) ? (void *)neighbour : (void *)integers;
  integers[unknown(3)] = 1 << 20;
  printf("%d %d\n", (char *)either + 4 * unknown(2) == (char *)&neighbour[2],
         integers[unknown(3)]);
  DIGEST(neighbour, count);

  FILL(block.parts, count, whole);
  byValue(block);
}
