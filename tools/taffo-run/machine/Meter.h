// Adds up what the cores do while they are being measured.

#ifndef TAFFO_RUN_MACHINE_METER_H
#define TAFFO_RUN_MACHINE_METER_H

#include "machine/Core.h"
#include "llvm/ADT/DenseMap.h"

namespace taffo::run {

class Meter {
public:
  explicit Meter(bool Profiles) : Profiles(Profiles) {}

  /// Both do nothing to a core that is already in that state.
  void start(Core &Which);
  void stop(Core &Which);
  /// Folds the spans so far into the total. No later span may start before
  /// one of them.
  void settle();

  bool profiles() const { return Profiles; }
  /// Charges the cycles since the last call to the core's current function.
  void chargeCurrentFunction(Core &Which);
  void countCall(const Symbol *Function) { ++Profile[Function].Calls; }

  void setL1Use(uint64_t Bytes);
  void countOffload() { ++Offloads; }

  uint64_t cycles() {
    settle();
    return Cycles;
  }
  llvm::Error writeStatistics(const std::string &Path);
  void printProfile(llvm::raw_ostream &Out) const;

private:
  struct Spent {
    uint64_t Cycles = 0;
    uint64_t Calls = 0;
  };

  bool Profiles;
  /// Time during which at least one core was measured.
  uint64_t Cycles = 0;
  std::vector<std::pair<uint64_t, uint64_t>> Spans;
  Counts Total;
  unsigned MeasuredCores = 0;
  uint64_t L1Bytes = 0, L1PeakBytes = 0;
  uint64_t Offloads = 0;
  llvm::DenseMap<const Symbol *, Spent> Profile;
};

} // namespace taffo::run

#endif // TAFFO_RUN_MACHINE_METER_H
