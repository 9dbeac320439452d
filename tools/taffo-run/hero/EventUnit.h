// Puts the cluster's cores to sleep and wakes them: teams, barriers, kernels.

#ifndef TAFFO_RUN_HERO_EVENTUNIT_H
#define TAFFO_RUN_HERO_EVENTUNIT_H

#include "hero/Trace.h"
#include "machine/Meter.h"
#include <span>

namespace taffo::run {

enum class Awaited : uint8_t { Nothing, Barrier, Team, Kernel };

class EventUnit {
public:
  EventUnit(std::span<Core> Cores, Meter &Counter, Trace &Timeline)
      : Cores(Cores), Counter(Counter), Timeline(Timeline),
        States(Cores.size()) {}

  /// Wakes core 0. The name is for the trace.
  void startKernel(llvm::StringRef Name);
  void startTeam(Core &Master, unsigned Size);
  /// Says what the core's next sleep waits for.
  void await(Core &Which, Awaited Event);
  /// Arrives at the barrier, and awaits either that or the next team.
  void arrive(Core &Which, Awaited Event);
  /// The core has executed wfi.
  void sleep(Core &Which);

  bool isAsleep(const Core &Which) const { return States[Which.Id].IsAsleep; }
  Awaited awaited(const Core &Which) const { return States[Which.Id].Event; }

private:
  struct State {
    Awaited Event = Awaited::Nothing;
    bool IsAsleep = false;
    /// The event came before the wfi, which then doesn't sleep.
    bool IsWoken = false;
    uint64_t AwakeSince = 0;
  };

  void wake(Core &Which, uint64_t At);

  std::span<Core> Cores;
  Meter &Counter;
  Trace &Timeline;
  std::vector<State> States;
  llvm::StringRef Kernel = "start-up";
  unsigned TeamSize = 1, Arrived = 0;
  uint64_t LastArrival = 0;
};

} // namespace taffo::run

#endif // TAFFO_RUN_HERO_EVENTUNIT_H
