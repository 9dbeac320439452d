// Makes versions in this process.

#ifndef TAFFO_RUNTIME_AUTOTUNE_JIT_H
#define TAFFO_RUNTIME_AUTOTUNE_JIT_H

#include <memory>
#include <string>
#include <taffo/dispatch.h>

namespace taffo::autotune {

/// Machine code, which is unmapped with its last owner.
struct Code {
  virtual ~Code() = default;

  detail::Version Tuned{};
  size_t Bytes = 0;
  /// False on a board that stands for another machine.
  bool MustBeFaster = true;
};

struct Compiled {
  /// Null if float must serve the class, for the reason given.
  std::shared_ptr<const Code> Version;
  std::string Reason;
  double Seconds = 0;
};

/// A process makes one version at a time, and none once it has begun to exit.
Compiled compile(const detail::Kernel &Served, const Class &For, double Base);

} // namespace taffo::autotune

#endif // TAFFO_RUNTIME_AUTOTUNE_JIT_H
