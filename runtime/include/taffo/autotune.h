// Calls a kernel through versions that are made while the program runs; see
// docs/autotuning.md. Link Taffo::Autotune.
//
//   TAFFO_KERNEL(filter);
//   taffo::autotune::Tuner<filter> Filter;
//   Filter(samples, output, count);

#ifndef TAFFO_AUTOTUNE_H
#define TAFFO_AUTOTUNE_H

#include "dispatch.h"

#include <string>
#include <vector>

namespace taffo::autotune {

struct Options {
  /// The inputs whose orders of magnitude make a class; if there are none,
  /// those that the compiler suggests.
  std::vector<std::string> Inputs{};
  /// Also how many times smaller than its class a batch may be, and still get
  /// full precision.
  double Base = 10;
  /// A version is made once the time that it would have saved is this many
  /// times the time to make it. Zero makes it at once.
  double Patience = 1;
  /// Past either, what was used least recently is dropped.
  size_t MaxBytes = size_t{16} << 20;
  size_t MaxClasses = 1024;
};

enum class Stage : uint8_t {
  /// Float serves until a version would pay.
  Waiting,
  Compiling,
  /// The version and float take turns, and are timed.
  OnTrial,
  Tuned,
  /// For good.
  Float,
};

struct ClassStatus {
  /// Such as "samples=-10:10 gain=1:10", as CLASSES takes it.
  std::string Ranges;
  long Tag = 0;
  Stage Is = Stage::Waiting;
  /// Why it is Stage::Float.
  std::string Reason;
  uint64_t TunedBatches = 0;
  uint64_t FloatBatches = 0;
  double CompileSeconds = 0;
  /// The version's time over float's in the trial; zero without one.
  double RelativeTime = 0;
  /// The memory that its version holds.
  size_t Bytes = 0;
};

namespace detail {

class MadeVersions {
public:
  MadeVersions(const MadeVersions &) = delete;
  MadeVersions &operator=(const MadeVersions &) = delete;

  /// Returns once no version is being made.
  void wait();
  /// The classes that are remembered, in the order of their first batches.
  std::vector<ClassStatus> classes() const;

protected:
  MadeVersions(const Kernel &Served, Classifier Own, const Options &Settings);
  ~MadeVersions();
  void serve(const Argument *Arguments, void *Result);

private:
  class Engine;
  Engine *Inside;
};

} // namespace detail

/// Any number of threads may call one at a time. Options or classes that name
/// what the kernel doesn't have throw std::invalid_argument.
template <auto Function>
class Tuner : public detail::CallableFor<detail::MadeVersions, Function> {
  using Base = detail::CallableFor<detail::MadeVersions, Function>;

public:
  explicit Tuner(const Options &Settings = {}) : Tuner(nullptr, Settings) {}
  explicit Tuner(typename Base::ClassFunction Own, const Options &Settings = {})
      : Base(detail::DeclaredKernel<Function>::get(), Own, Settings) {}
};

} // namespace taffo::autotune

#endif // TAFFO_AUTOTUNE_H
