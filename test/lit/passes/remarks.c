// Remarks say what each variable became. An annotated one that stays float is
// worth a warning only where float is slow.
// RUN: taffo -O2 --board cv32e40p --set overflow=trap --set underflow=unchecked -c %s -o %t.o -Rpass=taffo -Rpass-missed=taffo \
// RUN:   2>&1 | FileCheck %s
// RUN: taffo -O2 --board cv32e40p --set overflow=trap --set underflow=unchecked -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WARN --implicit-check-not=warning
// RUN: taffo -O2 --board cortex-m4f -c %s -o %t.o 2>&1 | count 0

#define ANN(Text) __attribute__((annotate(Text)))

float smooth(float X ANN("scalar(range(-1, 1))")) {
  // CHECK-DAG: remarks.c:[[#@LINE+1]]:{{.*}} remark: 'Y' {{.*}}s{{[0-9]+\.[0-9]+}}
  float Y = X * X * 0.25F + X * 0.5F;
  return Y * Y + Y;
}

float grow(float X, int Steps) {
  // CHECK-DAG: remarks.c:{{.*}} remark: 'State' stays float: {{.*}} final
  // WARN: remarks.c:[[#@LINE+1]]: warning: 'State' stays float: it may grow
  float State ANN("scalar(range(-1, 1))") = X;
  for (int I = 0; I < Steps; ++I)
    State = State * State + 0.25F;
  return State;
}
