// Maps and DMA shrink with their arrays, on both processors.
// RUN: %twins --ratio dmaBytes=0.25 -- --board hero -O2 %s | FileCheck %s
// RUN: env OMP_TARGET_OFFLOAD=disabled %t.tuned > %t.host
// RUN: %t.float | diff - %t.host
// RUN: %twins --ratio dmaBytes=0.125 -- --board hero -O2 -DREAL=double %s \
// RUN:   | FileCheck %s

#include "Inputs/inputs.h"
#include <hero-target.h>

#pragma omp declare target
// CHECK: 'shared'
// CHECK-NEXT: narrowed to 8 bits
real shared[8] RANGE(-64, 63) = {1, 2, 3, 4, 5, 6, 7, -8};
#pragma omp end declare target

// CHECK: 'grid'
// CHECK-NEXT: narrowed to 8 bits
static real grid[16][8] RANGE(-64, 63);
// CHECK: 'tile'
// CHECK-NEXT: narrowed to 8 bits
static real tile[12] RANGE(-64, 63);

static void transfers(int rows) {
  FILL(&grid[0][0], 128, whole);
#pragma omp target map(to : grid[2 : rows]) map(from : tile)
  {
    real *near = hero_l1malloc(rows * 3 * sizeof(real));
    hero_memcpy2d_host2dev(near, &grid[2][1], 3 * sizeof(real),
                           3 * sizeof(real), sizeof grid[0], rows);
    for (int i = 0; i < rows; i++)
      near[3 * i] = shared[i + 4];
    hero_dma_wait(
        hero_memcpy_dev2host_async(tile, near, rows * 3 * sizeof(real)));
    hero_l1free(near);
  }
  DIGEST(tile, 12);
}

static void updates(int count) {
  // CHECK: 'line'
  // CHECK-NEXT: narrowed to 8 bits
  real *line RANGE(-64, 63) = malloc(count * sizeof(real));
  FILL(line, count, whole);
#pragma omp target enter data map(to : line[3 : count - 3], grid)
  FILL(&grid[0][0], 128, whole);
  FILL(shared, 8, whole);
  FILL(line, count, whole);
#pragma omp target update to(grid[1 : 3 : 2][0 : 4 : 2], line[3 : count - 3])  \
    to(shared)
#pragma omp target map(line[3 : count - 3]) firstprivate(tile)
  for (int i = 0; i < 4; i++) {
    line[3 + i] = grid[3][2 * i];
    line[7 + i] = grid[5][2 * i];
    line[11 + i] = shared[i];
    line[15 + i] = tile[i + 8];
  }
#pragma omp target exit data map(from : line[3 : count - 3]) map(delete : grid)
  DIGEST(line, count);
  free(line);
}

int main(void) {
  transfers(unknown(4));
  updates(unknown(24));
}
