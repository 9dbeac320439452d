#include "hero/EventUnit.h"

using namespace llvm;

namespace taffo::run {

/// With the three instructions that ask for it, a barrier takes the 12 cycles
/// measured on the RTL. A fork is assumed to wake a core as quickly.
constexpr unsigned WakeCycles = 9;

void EventUnit::wake(Core &Which, uint64_t At) {
  At = std::max(At, Which.Clock);
  Which.Slept += At - std::exchange(Which.Clock, At);
  State &Own = States[Which.Id];
  Own = {Awaited::Nothing, false, !Own.IsAsleep, At};
}

void EventUnit::startKernel(StringRef Name) {
  Kernel = Name;
  uint64_t Now = 0;
  for (const Core &Each : Cores)
    Now = std::max(Now, Each.Clock);
  wake(Cores.front(), Now);
}

void EventUnit::startTeam(Core &Master, unsigned Size) {
  TeamSize = std::clamp<unsigned>(Size, 1, Cores.size());
  for (Core &Member : Cores.subspan(1, TeamSize - 1)) {
    wake(Member, Master.Clock + WakeCycles);
    // A parallel region counts as a callee of the function that forks it.
    if (Master.IsMeasured)
      Counter.start(Member);
  }
}

void EventUnit::await(Core &Which, Awaited Event) {
  State &Own = States[Which.Id];
  Own.Event = Event;
  Timeline.add(Which.Id, Which.Id ? "parallel region" : Kernel, Own.AwakeSince,
               Which.Clock);
  if (Event != Awaited::Barrier)
    Counter.stop(Which);
}

void EventUnit::arrive(Core &Which, Awaited Event) {
  await(Which, Event);
  LastArrival = std::max(LastArrival, Which.Clock);
  if (++Arrived < TeamSize)
    return;
  Arrived = 0;
  for (Core &Member : Cores)
    if (awaited(Member) == Awaited::Barrier)
      wake(Member, LastArrival + WakeCycles);
}

void EventUnit::sleep(Core &Which) {
  State &Own = States[Which.Id];
  Own.IsAsleep = !std::exchange(Own.IsWoken, false);
}

} // namespace taffo::run
