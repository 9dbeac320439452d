// A class for each depth of colour, which needs no look at the picture.

#include "../common/picture.h"
#include "harness.h"

extern "C" void sobel(const real *shades, int depth, real *grey, real *edges,
                      int side);
extern "C" decltype(sobel) sobelStatic;
TAFFO_KERNEL(sobel);

namespace {
Class classOf(const real * /*shades*/, int depth, real * /*grey*/,
              real * /*edges*/, int /*side*/) {
  return Class()
      .with("depth", depth, depth)
      .with("shades", 0, (1 << depth) - 1);
}

struct Batch {
  static constexpr int Side = 128;
  int depth;
  Buffer<real> shades{Side * Side}, grey{Side * Side},
      results{(Side - 2) * (Side - 2)};

  explicit Batch(int depth) : depth(depth) {
    for (int i = 0; i < Side * Side; i++)
      shades.at(i) = static_cast<real>(shadeAt(i % Side, i / Side, Side, 0)
                                       << (depth - 8));
  }
  void run(auto &kernel) { kernel(shades, depth, grey, results, Side); }
};
} // namespace

int main() {
  Tuner<sobel> tuner(classOf, {.Base = 2, .Patience = 0});
  for (int depth : {8, 16})
    measureClass<Batch>(tuner, sobelStatic, depth);
}
