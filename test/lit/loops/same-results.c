// Reshaping changes no bit of a result: -O1 does none of it. Every count of
// passes is tried, and nests whose order matters lie beside those that tile.
// DEFINE: %{bare} = --set overflow=trap --set underflow=unchecked
// DEFINE: %{board} =
// DEFINE: %{run} = taffo-run
// DEFINE: %{compare} = taffo --board %{board} -O1 %s -o %t.plain && \
// DEFINE:   taffo --board %{board} -O3 %s -o %t --report %t.txt && \
// DEFINE:   %{run} %t.plain > %t.plain.out && %{run} %t > %t.out && \
// DEFINE:   diff %t.plain.out %t.out && FileCheck %s < %t.txt
// REDEFINE: %{board} = cv32e40p
// RUN: %{compare}
// REDEFINE: %{board} = cv32e40p %{bare}
// RUN: %{compare} && grep "'sums': s[0-9]" %t.txt
// REDEFINE: %{board} = cortex-m0plus %{bare}
// RUN: %{compare}
// REDEFINE: %{board} = cortex-m0plus
// RUN: %{compare}
// REDEFINE: %{board} = cortex-m3
// RUN: %{compare}
// REDEFINE: %{board} = host-soft
// REDEFINE: %{run} = env
// RUN: %{compare}

// CHECK-DAG: 'a': s{{[0-9]+}}.
// CHECK-DAG: 'row': s{{[0-9]+}}.
// CHECK-DAG: 'grid': s{{[0-9]+}}.
// CHECK-DAG: 'paths': s{{[0-9]+}}.

#include "Inputs/numbers.h"

enum { N = 19 };
static float a[N][N] RANGE(-1, 1), x[N] RANGE(-1, 1);
static float sums[N] FINAL(-64, 64), grid[N][N] FINAL(-8, 8);
static float paths[N][N] FINAL(0, 10);

APART static void columns(int outer, int inner) {
  for (int j = 0; j < outer && j < N; j++) {
    float sum = 0;
    for (int k = 0; k < inner % (N + 1); k++)
      sum += x[k] * a[k][j];
    sums[j] = sum;
  }
}

static float row[N] FINAL(-32, 32);
APART static void rows(unsigned outer) {
  for (int j = 0; j < N; j++)
    row[j] = 0;
  for (unsigned k = 0; k < outer % (N + 1); k++)
    for (int j = 0; j < N; j++)
      row[j] += x[k] * a[k][j];
}

// Each sum reads those before it.
APART static void feedback(void) {
  for (int i = 0; i < N; i++) {
    float sum = 0;
    for (int k = 0; k < N; k++)
      sum += a[i][k] * sums[k];
    sums[i] = sum * 0.125f;
  }
}

APART static void skewed(void) {
  for (int i = 1; i < N; i++)
    for (int j = 0; j < N - 1; j++)
      grid[i][j] = 0.5f * grid[i - 1][j + 1] + x[j] * a[i][j];
}

APART static void stencil(unsigned length) {
  for (int i = 0; i < N; i++)
    for (unsigned j = 1; j + 1 < length % (N + 1); j++)
      grid[i][j] = (grid[i][j - 1] + grid[i][j] + grid[i][j + 1]) * 0.25f;
}

APART static void shorten(void) {
  for (int k = 0; k < N; k++)
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) {
        float through = paths[i][k] + paths[k][j];
        paths[i][j] = paths[i][j] < through ? paths[i][j] : through;
      }
}

APART static void longest(int length) {
  for (int i = 0; i < N; i++) {
    float most = -2;
    for (int k = 0; k < length % (N + 1); k++) {
      float both = a[i][k] + a[k][i];
      most = most > both ? most : both;
    }
    row[i] = most;
  }
}

int main(void) {
  FILL(a, -1, 1);
  FILL(x, -1, 1);
  FILL(paths, 1, 10);
  for (volatile int count = 0; count <= N; count++) {
    columns(count, N - count);
    feedback();
    rows(count);
    skewed();
    stencil(count);
    PRINT(sums);
    PRINT(row);
    longest(count);
    PRINT(row);
    PRINT(grid[N - 1]);
  }
  shorten();
  PRINT(paths);
}
