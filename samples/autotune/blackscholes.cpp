// Classes by the orders of magnitude of the volatility and of the time left.

#include "../axbench/blackscholes.h"
#include "harness.h"

extern "C" void blackscholes(const Option *options, real *prices, int count);
extern "C" decltype(blackscholes) blackscholesStatic;
TAFFO_KERNEL(blackscholes);

namespace {
struct Batch {
  static constexpr int Count = 2048;
  Buffer<Option> options{Count};
  Buffer<real> results{Count};

  Batch(bool isCalm, bool endsSoon) {
    makeOptions(options, Count);
    for (Option &each : options) {
      each.volatility = isCalm ? uniform(0.05F, 0.099F) : uniform(0.1F, 0.65F);
      each.years = endsSoon ? uniform(0.05F, 0.099F) : uniform(0.1F, 1);
    }
  }
  void run(auto &kernel) { kernel(options, results, Count); }
};
} // namespace

int main() {
  Tuner<blackscholes> tuner(
      {.Inputs = {"options.volatility", "options.years"}, .Patience = 0});
  for (bool isCalm : {true, false})
    for (bool endsSoon : {true, false})
      measureClass<Batch>(tuner, blackscholesStatic, isCalm, endsSoon);
}
