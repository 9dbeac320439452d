// Arrays shrink wherever they live, and however they are reached.
// RUN: %twins -- --board host-soft -O2 %s | FileCheck %s
// RUN: %twins -- --board host-soft -O0 -DREAL=double %s | FileCheck %s
// RUN: %twins -- --board cortex-m0plus -O2 -DREAL=double %s | FileCheck %s

#include "Inputs/inputs.h"

// CHECK: 'table'
// CHECK-NEXT: narrowed to 16 bits
static real table[2][3] RANGE(-300, 300) = {{1, -2, 300}, {0, -300, 6}};
static real *corners[] = {&table[0][2], &table[1][1], &table[0][1]};

// CHECK: 'pixels'
// CHECK-NEXT: narrowed to 8 bits
static real pixels[40] RANGE(0, 255);

static void globals(void) {
  for (int i = 0; i < unknown(3); i++)
    printf("%d %d\n", (int)*corners[i], (int)table[unknown(1)][i]);
  for (int i = 0; i < 40; i++)
    pixels[i] = (real)(draw() & 255);
  DIGEST(pixels, unknown(40));
}

APART static int lengthOf(const real *begin, const real *end) {
  int count = 0;
  for (const real *at = begin; at < end; at += 3)
    count += *at > 0;
  return count + 100 * (int)(end - begin);
}

static void locals(int rows) {
  // CHECK: 'grid'
  // CHECK-NEXT: narrowed to 8 bits
  real grid[rows][7] RANGE(-64, 63);
  // CHECK: 'row'
  // CHECK-NEXT: narrowed to 8 bits
  real row[7] RANGE(-64, 63);
  for (int i = 0; i < rows; i++)
    FILL(grid[i], unknown(7), whole);
  memcpy(row, grid[2], sizeof row);
  memmove(grid[1], grid[0], (rows - 1) * sizeof grid[0]);
  memset(&grid[3][1], 0, unknown(3) * sizeof(real));
  DIGEST(row, unknown(7));
  for (int i = 0; i < rows; i++)
    DIGEST(grid[i], 7);
  printf("%d\n", lengthOf(row + 1, row + unknown(7)));
}

static void heap(int count) {
  // CHECK: 'grown'
  // CHECK-NEXT: narrowed to 8 bits
  real *grown RANGE(-64, 63) = calloc(count, sizeof(real));
  FILL(grown, count - 2, whole);
  grown = realloc(grown, 2 * count * sizeof(real));
  FILL(grown + count, count, whole);
  DIGEST(grown, 2 * count);
  DIGEST((real *)((char *)grown + unknown(3) * sizeof(real)), count);
  free(grown);

  // CHECK: 'aligned'
  // CHECK-NEXT: narrowed to 8 bits
  real *aligned RANGE(-64, 63) = aligned_alloc(64, 64 * sizeof(real));
  FILL(aligned, unknown(64), whole);
  DIGEST(aligned, 64);
  free(aligned);
}

int main(void) {
  globals();
  locals(unknown(5));
  heap(unknown(21));
}
