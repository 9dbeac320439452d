// An offload is as quick on data from a file as on data made by the program.
// RUN: %twins --error 1e-5 --ratio cycles=0.4 -- --board hero -O2 %s \
// RUN:   | FileCheck %s
// DEFINE: %{bare} = --set overflow=trap --set underflow=unchecked
// RUN: %twins --error 1e-5 --ratio cycles=0.125 -- --board hero -O2 %s %{bare} \
// RUN:   | FileCheck %s
// RUN: cp %t.tuned.json %t.direct.json
// RUN: %twins --error 1e-5 -- --board hero -O2 -DFROM_FILE %s %{bare} | FileCheck %s
// RUN: grep '"cycles"' %t.direct.json > %t.cycles
// RUN: grep '"cycles"' %t.tuned.json | diff - %t.cycles
// RUN: %twins --error 1e-3 --ratio dmaBytes=0.5 -- --board hero -O2 \
// RUN:   --set maxBits=16 -DFROM_FILE %s | FileCheck %s

#include "Inputs/inputs.h"
#include <hero-target.h>

enum { Rows = 64, Columns = 64, Tile = 16 };

// CHECK: 'matrix': s
static float matrix[Rows * Columns] RANGE(-1, 1);
// CHECK: 'vector': s
static float vector[Columns] RANGE(-1, 1);
// The range of the array is also that of its tile in L1.
// CHECK: 'state': s
static float state[Rows]
    __attribute__((annotate("scalar(range(-99,99) final)")));

static void load(float *into, int count) {
#ifdef FROM_FILE
  FILE *file = tmpfile();
  for (int i = 0; i < count; i++) {
    volatile float value = fraction();
    fwrite((float *)&value, sizeof value, 1, file);
  }
  rewind(file);
  if (fread(into, sizeof(float), count, file) != count)
    abort();
#else
  FILL(into, count, fraction);
#endif
}

int main(void) {
  load(matrix, Rows * Columns);
  load(vector, Columns);
  FILL(state, Rows, fraction);
#pragma omp target map(to : matrix, vector) map(state)
  {
    // Untyped buffers: only their use says what they hold.
    void *x = hero_l1malloc(sizeof vector);
    void *rows = hero_l1malloc(Tile * sizeof vector);
    float *y = hero_l1malloc(Tile * sizeof(float));
    hero_memcpy_host2dev(x, vector, sizeof vector);
    for (int first = 0; first < Rows; first += Tile) {
      hero_memcpy_host2dev(rows, matrix + first * Columns,
                           Tile * sizeof vector);
      hero_memcpy_host2dev(y, state + first, Tile * sizeof(float));
#pragma omp parallel for
      for (int i = 0; i < Tile; i++) {
        float sum = 0;
        for (int j = 0; j < Columns; j++)
          sum += ((float *)rows)[i * Columns + j] * ((float *)x)[j];
        y[i] = 1.5f * y[i] + sum;
      }
      hero_memcpy_dev2host(state + first, y, Tile * sizeof(float));
    }
  }
  for (int i = 0; i < Rows; i++)
    printf("%.9g\n", state[i]);
}
