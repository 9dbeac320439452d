// Each bad annotation is an error at its own line, and nothing is written.
// RUN: rm -f %t && not taffo %s -o %t 2>&1 | FileCheck %s && not ls %t
// RUN: not taffo --no-tune -c %s -o %t 2>&1 | FileCheck %s

#include "Inputs/annotate.h"

struct Pair {
  float X, Y;
};

// CHECK-DAG: mistakes.c:[[#@LINE+1]]: error: {{.*}} of 'A': {{.*}}swap them
float A ANN("scalar(range(1, -1))");

int main(void) {
  // CHECK-DAG: mistakes.c:[[#@LINE+1]]: error: {{.*}} of 'B': {{.*}}holds only
  float B ANN("scalar(range(0, 1000) type(16 8))") = 1;
  // CHECK-DAG: mistakes.c:[[#@LINE+1]]: error: {{.*}}expected 2 patterns
  struct Pair C ANN("struct[scalar()]") = {1, 2};
  // CHECK-DAG: mistakes.c:[[#@LINE+1]]: error: {{.*}}'D' is not a struct
  float D ANN("struct[scalar()]") = 1;
  // CHECK-DAG: mistakes.c:[[#@LINE+1]]: error: {{.*}}write 'scalar'
  float E ANN("scaler(range(0, 1))") = 1;
  printf("%f\n", A + B + C.X + D + E);
}
