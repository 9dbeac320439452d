// What each word of the language does to the formats.
// RUN: taffo -O2 --board host-soft %s -o %t --report %t.txt
// RUN: FileCheck %s < %t.txt
// RUN: %t | FileCheck %s --check-prefix=OUT
// RUN: taffo -O2 --board host-soft --set maxBits=16 %s -o %t --report %t.txt
// RUN: FileCheck %s --check-prefix=SHORT < %t.txt

#include "Inputs/annotate.h"

static volatile float Input = 0.75F;

// CHECK-DAG: 'Forced': u4.12
static float Forced[64] ANN("scalar(range(0, 8) type(unsigned 16 12))");
// CHECK-DAG: 'Small': [[SHARED:s[0-9.]+]]
static float Small[64] ANN("scalar(range(0, 1) bufferid('pool'))");
// CHECK-DAG: 'Large': [[SHARED]]
static float Large[64] ANN("scalar(range(0, 100) bufferid('pool'))");
// CHECK-DAG: 'Kept': float, range [0, 1
static float Kept[64] ANN("scalar(range(0, 1) disabled)");
// SHORT: 'Plain': s{{2.14|3.13}}
static float Plain[64] ANN("scalar(range(0, 1))");

// CHECK-DAG: 'Sum' in total: s{{.*}} proven
APART static float total(void) {
  float Sum ANN("target('sum') scalar()") = 0;
  for (int Round = 0; Round < 10; ++Round)
    for (int I = 0; I < 64; ++I)
      Sum += Forced[I] * Small[I] + Large[I] * Plain[I] + Kept[I];
  return Sum;
}

int main(void) {
  for (int I = 0; I < 64; ++I) {
    Forced[I] = Input * 8;
    Small[I] = Input;
    Large[I] = Input * 100;
    Kept[I] = Input;
    Plain[I] = Input;
  }
  // OUT: 39360.0
  printf("%.1f\n", total());
}
