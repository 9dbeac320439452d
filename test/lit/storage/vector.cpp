// A vector's doubles shrink, through its growth and its own pointer arithmetic.
// RUN: %twins --error 1e-6 -- --board host-soft --set precision=16 --set overflow=trap --set underflow=unchecked -O2 %s | FileCheck %s

#include "Inputs/inputs.h"
#include <vector>

APART static double &middle(std::vector<double> &Of) {
  return Of[Of.size() / 2];
}

int main() {
  // CHECK: 'Samples
  // CHECK-NEXT: narrowed to 32 bits
  std::vector<double> Samples RANGE(-1, 1);
  for (int I = 0; I < unknown(100); I++)
    Samples.push_back(fraction());
  std::vector<double> Copy = Samples;
  middle(Copy) = 0.25;
  printf("%zu %zu\n", Copy.size(), Samples.capacity());
  for (size_t I = 1; I < Copy.size(); I++)
    printf("%.9g\n", Copy[I] * Samples[I - 1] * 100);
}
