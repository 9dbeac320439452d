// A library's products of three and four coordinates decide as float does,
// although its annotated range is a thousand times too generous.
// DEFINE: %{kernel} = %source/samples/autotune/kernels/jmeint.c
// RUN: taffo -O2 --board host-soft -c %{kernel} -o %t.o -Rpass=taffo 2>&1 \
// RUN:   | grep becomes
// RUN: taffo -O2 --no-tune %s %t.o -lm -o %t && %t > %t.tuned.txt
// RUN: clang -O2 %s %{kernel} -lm -o %t.float && %t.float > %t.float.txt
// RUN: grep -q 1 %t.float.txt && cmp %t.float.txt %t.tuned.txt

#include <stdio.h>

enum { Pairs = 500 };

void jmeint(const float *Corners, char *Hits, int Count);

int main(void) {
  static float Corners[18 * Pairs];
  static char Hits[Pairs];
  unsigned Seed = 1;
  for (int I = 0; I < 18 * Pairs; ++I) {
    Seed = Seed * 1664525 + 1013904223;
    Corners[I] = (float)(Seed >> 8) / 16777216 * 0.1F;
  }
  jmeint(Corners, Hits, Pairs);
  for (int I = 0; I < Pairs; ++I)
    printf("%d\n", Hits[I]);
}
