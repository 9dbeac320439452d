// A collapsed nest divides once a row, and still visits each element once.
// RUN: %twins --ratio cycles=0.5 -- --board hero --set overflow=trap --set underflow=unchecked -O2 %s | FileCheck %s
// RUN: %twins --ratio cycles=0.5 -- --board hero -O2 %s
// RUN: %twins -- --board host-soft -fopenmp -O2 %s

#include "Inputs/inputs.h"

enum { Count = 1200 };

static real values[Count] RANGE(-64, 63);
static int visits[Count];

static void nests(int rows, int columns, int layers) {
#pragma omp target map(to : values) map(visits)
  {
#pragma omp parallel for collapse(2)
    for (int i = 0; i < rows; i++)
      for (int j = 1; j <= columns; j++)
        visits[i * columns + j] += (int)values[j] * i + j;
#pragma omp parallel for collapse(3) schedule(dynamic, 50)
    for (unsigned k = 0; k < layers; k++)
      for (int i = rows - 1; i >= 0; i -= 2)
        for (unsigned j = 0; j < columns; j++)
          visits[(k * rows + i) * columns + j] += 7 * k + 3 * i + j;
    // A program's own division may be of, or by, a negative number.
#pragma omp parallel for
    for (int at = -40; at < 40; at++)
      visits[at + 40] += 5 * (at / columns) + at % columns + at / -rows;
  }
  DIGEST(visits, Count);
}

// Each element is added to once, though the host's addresses hardly show it.
// CHECK: 'sums': s{{.*}} range [-{{[0-9][0-9][0-9]?[.,]}}
static real sums[20][30];

static void update(int rows RANGE(0, 20)) {
#pragma omp target parallel for collapse(2) map(to : values) map(sums)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < 30; j++)
      sums[i][j] += values[i] - values[j];
  for (int i = 0; i < 20; i++)
    DIGEST(sums[i], 30);
}

int main(void) {
  FILL(values, Count, whole);
  nests(unknown(9), unknown(41), unknown(3));
  nests(unknown(2), unknown(500), unknown(1));
  nests(unknown(5), unknown(1), unknown(2));
  nests(unknown(3), unknown(7), unknown(0));
  update(unknown(19));
}
