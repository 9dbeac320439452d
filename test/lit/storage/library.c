// What a library's loops reuse is converted once, and nothing else is touched.
// RUN: taffo --board cv32e40p -O2 -c %S/Inputs/library.c -o %t.tuned.o
// RUN: taffo --board cv32e40p -O2 -c %S/Inputs/library.c -o %t.float.o \
// RUN:   --no-tune
// RUN: %twins --error 1e-5 --measure reusing --ratio cycles=0.4 -- \
// RUN:   --board cv32e40p -O2 %s %t.BUILD.o
// RUN: taffo --board cv32e40p -O2 -c %S/Inputs/library.c -o %t.tuned.o \
// RUN:   --set overflow=trap --set underflow=unchecked
// RUN: %twins --error 1e-5 --measure reusing --ratio cycles=0.2 -- \
// RUN:   --board cv32e40p -O2 %s %t.BUILD.o

#include "Inputs/inputs.h"
#include <math.h>

void filter(const float *, const float *, float *, int, int);
void multiply(float (*)[12], float (*)[24], float (*)[12]);
void weigh(const float *, const char *, float *);

static float signal[400], taps[300], result[400];
static float a[12][12], b[12][24], product[12][12];

static void print(const float *values, int count) {
  for (int i = 0; i < count; i++)
    printf("%.9g\n", values[i]);
}

APART void reusing(void) {
  filter(signal, taps, result, 64, 32);
  multiply(a, b, product);
}

int main(void) {
  // Whatever is checked needlessly stops the program.
  for (int i = 0; i < 400; i++)
    signal[i] = i < 64 + 31 ? fraction() : NAN;
  for (int i = 0; i < 300; i++)
    taps[i] = i < 32 ? fraction() / 32 : NAN;
  for (int i = 0; i < 144; i++) {
    a[i / 12][i % 12] = fraction();
    b[i / 12][i % 12 * 2] = fraction();
    b[i / 12][i % 12 * 2 + 1] = NAN;
  }
  reusing();
  print(result, 64);
  print(product[0], 144);

  char mask[32] = {1, 1, 0, 1};
  weigh(taps + 28, mask, result);
  print(result, 32);
  filter(NULL, NULL, result, 8, 0);
  print(result, 8);

  // The results overwrite inputs that are still to be read.
  filter(signal, taps, signal + 4, 40, 32);
  print(signal, 44);

  // Too long for the stack that a library may take.
  FILL(signal, 400, fraction);
  FILL(taps, 300, fraction);
  filter(signal, taps, result, 8, 300);
  print(result, 8);
}
