// What a call through a tuner costs beyond finding its class, on empty batches.

#include "harness.h"

extern "C" void inversek2j(real upper, real lower, const real *angles,
                           real *recovered, int poses);
TAFFO_KERNEL(inversek2j);

int main() {
  constexpr int Calls = 100000, Repeats = 20;
  auto classOf = [](real, real, const real *, real *, int) {
    return Class().with("upper", 1, 10).with("lower", 1, 10);
  };
  Tuner<inversek2j> tuner(classOf, {.Patience = 0});
  Buffer<real> angles(2), recovered(2);
  auto timeCalls = [&](auto &kernel) {
    double least = INFINITY;
    for (int repeat = 0; repeat < Repeats; repeat++)
      least = fmin(least, secondsFor([&] {
                     for (int i = 0; i < Calls; i++)
                       kernel(5.0F, 5.0F, angles, recovered, 0);
                   }));
    return least / Calls;
  };
  ClassStatus warm =
      warmUp(tuner, [&](int) { tuner(5.0F, 5.0F, angles, recovered, 0); });
  printf("{\"tuned\": %d, \"dispatch_s\": %g}\n", warm.Is == Stage::Tuned,
         timeCalls(tuner) - timeCalls(inversek2j));
}
