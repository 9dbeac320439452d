// A class for each length. The spectrum of noise grows with the length's root;
// should it ever pass that range, float takes the batch over.

#include "harness.h"

extern "C" void fft(const real *signal, real *spectrum, int points);
extern "C" decltype(fft) fftStatic;
TAFFO_KERNEL(fft);

namespace {
Class classOf(const real * /*signal*/, real * /*spectrum*/, int points) {
  double peak = 8 * sqrt(points);
  return Class().with("points", points, points).with("spectrum", -peak, peak);
}

struct Batch {
  int points;
  Buffer<real> signal{2 * points}, results{2 * points};

  explicit Batch(int points) : points(points) {
    fill(signal, 2 * points, -1, 1);
  }
  void run(auto &kernel) { kernel(signal, results, points); }
};
} // namespace

int main() {
  Tuner<fft> tuner(classOf, {.Base = 2, .Patience = 0});
  for (int points : {256, 1024, 4096})
    measureClass<Batch>(tuner, fftStatic, points);
}
