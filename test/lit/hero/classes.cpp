// Names that mangle differently on the device, and a class with wide fields.
// RUN: taffo --board hero -O2 %s -o %t && %t | FileCheck %s
// CHECK: 28 56 12

#include <cstdio>
#include <vector>

template <typename Number> Number sum(const Number *Values, std::size_t Count) {
  Number Total = 0;
#pragma omp target map(to : Values[0 : Count]) map(tofrom : Total)
#pragma omp parallel for reduction(+ : Total)
  for (std::size_t I = 0; I < Count; ++I)
    Total += Values[I];
  return Total;
}

struct Scaler {
  std::size_t Count;
  float *Values;
  float Gain;
};

static void scale(Scaler Job) {
#pragma omp target map(to : Job) map(tofrom : Job.Values[0 : Job.Count])
  for (std::size_t I = 0; I < Job.Count; ++I)
    Job.Values[I] *= Job.Gain;
}

int main() {
  std::vector<int> Whole{1, 2, 3, 4, 5, 6, 7};
  std::vector<float> Parts(Whole.begin(), Whole.end());
  scale({Parts.size(), Parts.data(), 2});
  auto CountHalves = [](std::size_t Each) {
    float Halves = 0;
#pragma omp target map(tofrom : Halves)
#pragma omp parallel num_threads(8)
#pragma omp atomic
    Halves += 0.5f * static_cast<float>(Each);
    return Halves;
  };
  std::printf("%d %g %g\n", sum(Whole.data(), Whole.size()),
              sum(Parts.data(), Parts.size()), CountHalves(3));
}
