// Formulas that are rewritten, or understood, so that fixed point can do them.
// RUN: env TAFFO_DUMP=plan taffo --board cv32e40p -O2 %s -lm -o %t 2> %t.plan
// RUN: FileCheck %s --check-prefix=SQUARES < %t.plan
// RUN: FileCheck %s --check-prefix=BELL < %t.plan
// RUN: FileCheck %s --check-prefix=ANGLE < %t.plan
// RUN: FileCheck %s --check-prefix=COLUMN < %t.plan
// RUN: FileCheck %s --check-prefix=FAST < %t.plan
// RUN: FileCheck %s --check-prefix=UNIT < %t.plan
// RUN: env TAFFO_DUMP=plan taffo --board cv32e40p -O2 %s -lm -o %t.bare \
// RUN:   --set underflow=unchecked 2>&1 | FileCheck %s --check-prefix=BOTH
// RUN: taffo-run %t | FileCheck %s

#define _GNU_SOURCE
#include <math.h>
#include <stdio.h>

#define APART __attribute__((noinline)) static

enum { Count = 64 };
static float xs[Count] __attribute__((annotate("scalar(range(-8, 8))")));
static float ys[Count] __attribute__((annotate("scalar()")));

// SQUARES-NOT: sqrt {{.*}} in inside
// SQUARES: compare #{{[0-9]+}} 9: {{.*}} in inside
// SQUARES-NOT: sqrt {{.*}} in inside
APART int inside(void) {
  int count = 0;
  for (int i = 0; i < Count; i++)
    count += sqrtf(xs[i] * xs[i] + 1) < 3;
  return count;
}

// BELL: exp {{.*}}: [{{.*}}, 1{{(\.0.*)?}}] {{.*}}, s{{[0-9]+\.[0-9]+ .*}} in bell
APART void bell(void) {
  for (int i = 0; i < Count; i++)
    ys[i] = expf(-0.5f * xs[i] * xs[i]);
}

// ANGLE: from-integer: [1, {{.*}} in turn
APART void turn(int length) {
  for (int half = 1; half < length; half *= 2)
    ys[half] = xs[half] / (float)half;
}

// COLUMN: load {{.*}}: [0.25, 0.75] {{.*}} in weigh
APART void weigh(int rows) {
  static const float table[] = {0.25f, 4000, 0.75f, 9000, 0.5f, 7000};
  for (int i = 0; i < rows; i++)
    ys[i] = xs[i] * table[2 * i];
}

// FAST: acos {{.*}}, s{{[0-9]+\.[0-9]+ .*}} [input 0 in [-1, 1]] {{.*}} in angles
APART void angles(float *to) {
  for (int i = 0; i < Count; i++)
    to[i] = acosf(xs[i] / 7);
}

// UNIT: pow #{{[0-9]+}} -0.5: {{.*}} in direct
APART void direct(float *to) {
  for (int i = 0; i < Count; i++) {
    float scale = 1 / sqrtf(xs[i] * xs[i] + 9);
    to[i] = xs[i] * scale;
  }
}

// BOTH-DAG: divide {{.*}}: [-8{{(\..*)?}}, 8{{(\..*)?}}] {{.*}} in spin
// BOTH-DAG: sin {{.*}}, s{{[0-9]+\.[0-9]+ .*}} in spin
// BOTH-DAG: cos {{.*}}, s{{[0-9]+\.[0-9]+ .*}} in spin
APART void spin(float *to, int parts) {
  for (int i = 0; i < Count && parts != 0; i++) {
    float sine, cosine;
    sincosf(xs[i] / (float)parts, &sine, &cosine);
    to[i] = sine - cosine;
  }
}

int main(void) {
  static volatile int length = Count, rows = 3;
  static float results[Count], cosines[Count], waves[Count];
  for (int i = 0; i < Count; i++)
    xs[i] = (float)(i * length - 2048) / 256;
  bell();
  turn(length);
  weigh(rows);
  angles(results);
  direct(cosines);
  spin(waves, -rows);
  // CHECK: 23 0.6065 -0.2500 -5.8125 1 1.0472
  printf("%d %.4f %.4f %.4f %d %.4f\n", inside(), ys[36], ys[16], ys[1],
         isnan(results[0]) != 0, results[46]);
  // CHECK: 0.8000 -1.3818
  printf("%.4f %.4f\n", cosines[48], waves[44]);
  return 0;
}
