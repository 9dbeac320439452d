// HERO's own compiler only warns about these.
// RUN: taffo --board hero %s -o %t 2>&1 | FileCheck %s
// RUN: not taffo --board hero -Werror %s -o %t
// CHECK-DAG: warning: call to undeclared function 'later'
// CHECK-DAG: warning: incompatible function pointer types

int main(void) {
  void (*Pointer)(float) = main;
  return later() + !Pointer;
}

int later(void) { return 0; }
