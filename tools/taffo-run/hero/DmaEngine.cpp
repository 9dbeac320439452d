// The constants are fitted to HERO's RTL; see docs/virtual-board.md.

#include "hero/DmaEngine.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace taffo::run {

uint64_t DmaEngine::duration(const DmaJob &Job) const {
  constexpr unsigned SetUp = 19, BytesPerCycle = 8, BurstBytes = 2048,
                     BetweenBursts = 8, L2Latency = 2;
  auto Latency = [&](const MemoryRange &Buffer) {
    if (Board.L3.contains(Buffer.Origin))
      return Board.L3.WaitStates;
    return Board.L2.contains(Buffer.Origin) ? L2Latency : 0;
  };
  uint64_t Bytes = Job.Source.Bytes, Bursts = divideCeil(Bytes, BurstBytes);
  // Each burst of a read waits for its data; a write waits once, at its end.
  return SetUp + divideCeil(Bytes, BytesPerCycle) +
         (Bursts - 1) * BetweenBursts + Bursts * Latency(Job.Source) +
         Latency(Job.Destination);
}

void DmaEngine::submit(DmaJob &Job, uint64_t Now) {
  Job.Id = ++LastId;
  Job.AcceptedAt = std::max(Now, DoneAt[(Job.Id - QueueDepth) % DoneAt.size()]);
  Job.StartsAt = std::max(Now, DoneAt[(Job.Id - 1) % DoneAt.size()]);
  Job.DoneAt = DoneAt[Job.Id % DoneAt.size()] = Job.StartsAt + duration(Job);
  Pending.push_back(Job);
}

std::optional<uint64_t> DmaEngine::wait(uint32_t Id) {
  if (Id > LastId)
    return std::nullopt;
  while (!Pending.empty() && Pending.front().Id <= Id)
    Pending.pop_front();
  return Id && LastId - Id < DoneAt.size() ? DoneAt[Id % DoneAt.size()] : 0;
}

void DmaEngine::retire(uint64_t Now) {
  while (!Pending.empty() && Pending.front().DoneAt <= Now)
    Pending.pop_front();
}

const DmaJob *DmaEngine::findConflict(MemoryRange Access, bool IsWrite,
                                      uint64_t Now) const {
  auto Overlaps = [&](const MemoryRange &Buffer) {
    return Buffer.contains(Access.Origin) || Access.contains(Buffer.Origin);
  };
  for (auto Job = Pending.rbegin(); Job != Pending.rend() && Now < Job->DoneAt;
       ++Job)
    if (Job->AcceptedAt <= Now &&
        (Overlaps(Job->Destination) || (IsWrite && Overlaps(Job->Source))))
      return &*Job;
  return nullptr;
}

} // namespace taffo::run
