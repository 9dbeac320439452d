// A filter is right at every level, and falls back only where the level is not
// the one described.
// DEFINE: %{level} =
// DEFINE: %{same} = taffo-run --measure kernel --stats %t.json --profile %t %{level} > %t.out 2> %t.err && \
// DEFINE:   taffo-run %t.float %{level} > %t.ref && %compare 0 1e-5 cat %t.ref --versus cat %t.out
// RUN: taffo -O2 --board cv32e40p %s -o %t --report %t.txt
// RUN: taffo -O2 --board cv32e40p %s -o %t.float --no-tune
// RUN: FileCheck %s --check-prefix REPORT < %t.txt
// REPORT: Fallbacks
// REPORT: levels.c:{{[0-9]+}}: about {{[0-9]+}} cycles and {{[0-9]+}} bytes of stack

// REDEFINE: %{level} = 0.9
// RUN: %{same}
// RUN: grep '"fallbacks": 0,' %t.json && grep '"softFloatCalls": 0,' %t.json

// REDEFINE: %{level} = 1e-7
// RUN: %{same}
// RUN: FileCheck %s --check-prefix QUIET --implicit-check-not outside < %t.err
// QUIET: fell back
// QUIET: kernel.float.levels.c:{{[0-9]+}}

// REDEFINE: %{level} = 1e9
// RUN: %{same}
// RUN: FileCheck %s --check-prefix LOUD --implicit-check-not "'Input'" < %t.err
// LOUD: levels.c:{{.*}}'Input'{{.*}}continuing in floating point
// LOUD: fell back

#include <stdio.h>
#include <stdlib.h>
#include <taffo.h>

enum { Length = 64 };
static float Input[Length] TAFFO_RANGE(-1, 1), Output[Length];

__attribute__((noinline)) static void kernel(void) {
  for (int I = 2; I < Length; ++I)
    Output[I] = 0.3F * Input[I] + 0.45F * Input[I - 1] + 0.2F * Input[I - 2];
}

int main(int Count, char **Words) {
  float Level = strtof(Words[Count - 1], NULL);
  for (int I = 0; I < Length; ++I)
    Input[I] = Level * (float)(40 + I * 7 % 23) / 64;
  kernel();
  for (int I = 2; I < Length; ++I)
    printf("%.8g\n", Output[I]);
  if (taffo_fallbacks() > 0)
    fputs("fell back\n", stderr);
}
