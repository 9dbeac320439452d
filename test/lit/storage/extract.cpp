// An array that is filled by >> is converted.
// RUN: %twins -- --board host-soft -O2 %s
// RUN: %twins -- --board host-soft --set overflow=trap --set underflow=unchecked -O2 %s | FileCheck %s

#include "Inputs/inputs.h"
#include <sstream>

// CHECK: 'Samples': s
static real Samples[4] RANGE(-64, 63) = {1, 2, 3, 4};

int main() {
  std::istringstream Text("-7 12");
  for (int I = 0; I < unknown(4); I++)
    Text >> Samples[I];
  for (int Round = 0; Round < 50; Round++)
    DIGEST(Samples, unknown(4));
}
