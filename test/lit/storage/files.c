// Arrays that are read from files or written to them are converted at the call.
// DEFINE: %{bare} = --set overflow=trap --set underflow=unchecked
// RUN: %twins --error 1e-5 -- --board host-soft -O2 -DPATH='"%t.bin"' %s | grep "'samples': s"
// RUN: %twins --error 1e-5 -- --board host-soft -O2 -DPATH='"%t.bin"' %s %{bare} | FileCheck %s
// RUN: %twins --error 1e-5 -- --board host-soft -O2 -DPATH='"%t.bin"' -DREAL=double --set precision=16 %{bare} %s \
// RUN:   -DSCAN='"%%*d %%lf,%%d"' | FileCheck %s
// RUN: not --crash %t.tuned outside 2>&1 | FileCheck %s --check-prefix=STOP
// RUN: %twins --error 1e-5 -- --board cv32e40p -O2 -DPATH='"%t.bin"' %s %{bare} | FileCheck %s

#include "Inputs/inputs.h"
#include <fcntl.h>
#include <unistd.h>

#ifndef SCAN
#define SCAN "%*d %f,%d"
#endif

enum { Count = 1500 };

// CHECK: 'written': s
static real written[Count] RANGE(-64, 63);
// CHECK: 'samples': s
// STOP: files.c:[[@LINE+1]]:{{.*}}'samples'
static real samples[2 * Count] RANGE(-64, 63);
// CHECK: 'scanned': s
static real scanned[3] RANGE(-64, 63);
// Its integers must arrive as they are.
// CHECK: 'records{{.*}}: float
static struct {
  real weight;
  int tag;
} records[4] __attribute__((annotate("struct[scalar(range(-64,63)), void]")));

static void reuse(const real *values, int count) {
  printf("%d\n", count);
  for (int lag = 0; lag < 20; lag++) {
    real sum = 0;
    for (int i = 0; i < Count - 20; i++)
      sum += values[i] * values[i + lag];
    printf("%.9g\n", sum);
  }
}

static void streams(int outside) {
  FILL(written, Count, whole);
  reuse(written, Count);
  FILE *file = fopen(PATH, "wb");
  printf("%d\n", (int)fwrite(written, 3 * sizeof(real), Count / 3, file));
  if (outside)
    fputs("@@@@@@@@ZZZZZZZZ", file);
  fputs("ab", file);
  fclose(file);

  // The file ends early, and within a number.
  file = fopen(PATH, "rb");
  int bytes = fread(samples, 1, sizeof samples, file);
  printf("%d %d\n", bytes, (int)fread(samples, sizeof(real), unknown(0), file));
  fclose(file);
  reuse(samples, bytes / sizeof(real));

  file = fopen(PATH, "rb");
  if (fread(records, sizeof records, 1, file) == 1)
    printf("%d %d\n", (int)records[unknown(0)].weight, records[unknown(1)].tag);
  fclose(file);
}

static void text(void) {
  static const char *const lines[] = {"1 -12,7", "2 none", "3 5"};
  for (int i = 0; i < unknown(3); i++) {
    int extra = 0;
    scanned[i] = 9;
    printf("%d ", sscanf(lines[i], SCAN, &scanned[i], &extra));
    printf("%d\n", extra);
  }
  for (int round = 0; round < 50; round++)
    DIGEST(scanned, unknown(3));
}

int main(int argc, char **argv) {
  streams(argc > 1);
  text();
#ifdef __linux__
  real *block RANGE(-64, 63) = malloc(Count * sizeof(real));
  printf("%d\n", (int)read(-1, block, Count * sizeof(real)));
  reuse(block,
        read(open(PATH, O_RDONLY), block, Count * sizeof(real)) / sizeof(real));
#endif
}
