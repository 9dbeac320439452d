// Cortex-M has the C++ library, with exceptions. One that leaves the measured
// function ends the measurement.
// RUN: taffo --board cortex-m3 -O1 %s -o %t
// RUN: taffo-run --measure risky --profile %t 2> %t.profile | FileCheck %s
// RUN: FileCheck %s --check-prefix=PROFILE --implicit-check-not=afterwards \
// RUN:   < %t.profile

#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

namespace work {
// PROFILE: work::risky
[[gnu::noinline]] int risky(const std::vector<int> &Values) {
  if (Values.size() < 7)
    throw std::runtime_error("too few");
  return Values[6];
}
} // namespace work

[[gnu::noinline]] void afterwards(const char *Text, int Value) {
  std::cout << Text << ' ' << Value << ' ' << 2.5 << std::endl;
}

// CHECK: too few 3 2.5
int main(int Count, char **) {
  auto Shared = std::make_shared<int>(3);
  try {
    return work::risky(std::vector<int>(Count));
  } catch (const std::exception &Problem) {
    afterwards(Problem.what(), *Shared);
  }
}
