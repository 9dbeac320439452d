// In a large program the rare code calls shared conversions and checks, and the
// busy loop keeps its own.
// RUN: taffo -O2 --board host-soft --set overflow=trap --set underflow=unchecked -fwhole-program -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s
// CHECK-LABEL: define {{.*}} @rare0000(
// CHECK: call {{.*}} @taffo.require(
// CHECK: call {{.*}} @taffo.fromFloat
// CHECK: call {{.*}} @taffo.sin
// CHECK-NOT: {{fmul|fadd}}
// CHECK-LABEL: define {{.*}} @busy(
// CHECK-NOT: {{taffo.require|taffo.fromFloat|fmul}}
// CHECK: {{^}}}

// RUN: taffo -O2 --board host-soft --set overflow=trap %s -lm -o %t
// RUN: %t 0.5 | FileCheck %s --check-prefix=RIGHT
// RIGHT: within 1e-5: 1
// RUN: not --crash %t 1.5 2>&1 | FileCheck %s --check-prefix=STOPS
// STOPS: large.c:{{[0-9]+}}{{.*}}'given'

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FOUR(Each, n) Each(n##0) Each(n##1) Each(n##2) Each(n##3)
#define SIXTEEN(Each, n)                                                       \
  FOUR(Each, n##0) FOUR(Each, n##1) FOUR(Each, n##2) FOUR(Each, n##3)
#define MANY(Each, n)                                                          \
  SIXTEEN(Each, n##0)                                                          \
  SIXTEEN(Each, n##1) SIXTEEN(Each, n##2) SIXTEEN(Each, n##3)
#define ALL(Each) MANY(Each, 0) MANY(Each, 1) MANY(Each, 2) MANY(Each, 3)

#define FORMULA(x, n, sine)                                                    \
  (sine((x) * 0.6##n##f) + (((x) * 0.3f + 0.2f) * (x) + 0.1f) * (x) * (x) +    \
   0.5f)
#define DEFINE(n)                                                              \
  __attribute__((noinline)) float rare##n(float x) {                           \
    float given __attribute__((annotate("scalar(range(-1, 1))"))) = x;         \
    return FORMULA(given, n, sinf);                                            \
  }
ALL(DEFINE)

static volatile float input;

__attribute__((noinline)) float busy(void) {
  float state = 0;
  for (int i = 0; i < 1000; i++) {
    float sample __attribute__((annotate("scalar(range(-2, 2))"))) = input;
    state = 0.75f * state + 0.25f * sample;
  }
  return state;
}

int main(int count, char **arguments) {
  input = count > 1 ? strtof(arguments[1], NULL) : 0;
  long double x = input, worst = fabsl(busy() - x);
#define COMPARE(n)                                                             \
  worst = fmaxl(worst, fabsl(rare##n(input) - FORMULA(x, n, sinl)));
  ALL(COMPARE)
  printf("within 1e-5: %d\n", worst < 1e-5L);
}
