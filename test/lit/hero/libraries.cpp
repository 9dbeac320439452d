// Device code is compiled with the host's headers, and still finds its own
// streams, errno, heap and math functions.
// RUN: taffo --board hero -O2 %s -o %t && %t 2> %t.errors | FileCheck %s
// RUN: FileCheck %s --check-prefix=ERRORS < %t.errors
// RUN: taffo --board hero --set fpu=hard %s -o %t
// RUN: taffo-run --measure compute --stats - %t \
// RUN:   | FileCheck %s --check-prefixes=CHECK,HARD

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <hero-target.h>
#include <vector>

#pragma omp declare target
struct Shape {
  virtual int sides() const { return 3; }
  virtual ~Shape() = default;
};

int initialisations;
static int once() {
  static int Value = ++initialisations;
  return Value;
}

[[gnu::noinline]] float compute(float X) {
  return std::sqrt(X) / 3 + std::max(1.0f, std::exp(X));
}
#pragma omp end declare target

int main() {
  std::vector<float> Values(16, 2);
  float *Data = Values.data();
  // CHECK: host first
  std::puts("host first");
#pragma omp target map(Data[0 : 16])
  {
#pragma omp parallel for
    for (int Index = 0; Index < 16; ++Index)
      Data[Index] = compute(Data[Index]) + once();
    char Text[16];
    std::snprintf(Text, sizeof Text, "%.3f", Data[15]);
    // CHECK-NEXT: device 8.860
    std::fprintf(stdout, "device %s\n", Text);
    auto *Triangle = new Shape;
    errno = 5;
    // ERRORS: 3 5
    std::fprintf(stderr, "%d %d\n", Triangle->sides(), errno);
    delete Triangle;
  }
  // CHECK-NEXT: host 8.860
  std::printf("host %.3f\n", Values[0]);
}

// HARD: "softFloatCalls": 0,
