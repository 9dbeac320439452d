// Classes by the orders of magnitude of the two arms' lengths.

#include "harness.h"

extern "C" void inversek2j(real upper, real lower, const real *angles,
                           real *recovered, int poses);
extern "C" decltype(inversek2j) inversek2jStatic;
TAFFO_KERNEL(inversek2j);

namespace {
struct Batch {
  static constexpr int Poses = 1024;
  real upper, lower;
  Buffer<real> angles{2 * Poses}, results{2 * Poses};

  Batch(real upper, real lower) : upper(upper), lower(lower) {
    fill(angles, 2 * Poses, 0.1F, 1.5F);
  }
  void run(auto &kernel) { kernel(upper, lower, angles, results, Poses); }
};
} // namespace

int main() {
  Tuner<inversek2j> tuner({.Inputs = {"upper", "lower"}, .Patience = 0});
  for (real upper : {0.5F, 5.0F, 50.0F})
    for (real lower : {0.5F, 5.0F, 50.0F})
      if (upper <= 10 * lower && lower <= 10 * upper)
        measureClass<Batch>(tuner, inversek2jStatic, upper, lower);
}
