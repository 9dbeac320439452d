// By choice, a value outside its range stops the program, is clamped, or goes unchecked.
// RUN: taffo -O2 --board host-soft %s -o %t --set overflow=trap -Rpass=taffo 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CONVERTED
// RUN: %t 10 4 | FileCheck %s --check-prefix=RIGHT
// RUN: not --crash %t 1e6 4 2>&1 | FileCheck %s --check-prefix=LEVEL
// RUN: not --crash %t nan 4 2>&1 | FileCheck %s --check-prefix=LEVEL
// RUN: not --crash %t -inf 4 2>&1 | FileCheck %s --check-prefix=LEVEL
// RUN: not --crash %t 10 100 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: not --crash %t 10 50 2>&1 | FileCheck %s --check-prefix=STATE

// RUN: taffo -O2 --board cv32e40p --set overflow=trap %s -o %t.board
// RUN: not taffo-run %t.board 1e6 4 2>&1 | FileCheck %s --check-prefix=LEVEL

// RUN: taffo -O2 --board host-soft --set overflow=saturate %s -o %t.saturate
// RUN: %t.saturate 1e6 4 | FileCheck %s --check-prefix=RIGHT
// RUN: %t.saturate 10 50 | FileCheck %s --check-prefix=CLAMPED

// RUN: taffo -O2 --board host-soft --set overflow=unchecked %s -o %t.unchecked
// RUN: %t.unchecked 10 4 | FileCheck %s --check-prefix=RIGHT
// RUN: llvm-nm %t | grep taffo_range_failure
// RUN: llvm-nm %t.unchecked | not grep taffo_range_failure

// CONVERTED-DAG: 'State'
// CONVERTED-DAG: 'Total'
// RIGHT: 40.625 81.875
// CLAMPED: 1000.000

#include "Inputs/annotate.h"

int main(int Given, char **Words) {
  if (Given != 3)
    return 2;
  // LEVEL: checks.c:[[#@LINE+1]]: taffo: 'Level' is outside its range [-10, 10]
  float Level ANN("scalar(range(-10, 10))") = strtof(Words[1], NULL);
  // COUNT: checks.c:[[#@LINE+1]]: taffo: 'Count' is outside its range [0, 64]
  int Count ANN("scalar(range(0, 64))") = atoi(Words[2]);
  // STATE: checks.c:[[#@LINE+1]]: taffo: 'State' is outside its range [0, 1000]
  float State ANN("scalar(range(0, 1000) final)") = 0;
  float Total = 0;
  for (int I = 0; I < Count; ++I) {
    State = State * 1.5F + Level * 0.5F;
    Total += State;
  }
  printf("%.3f %.3f\n", State, Total);
}
