// When the cluster's DMA jobs run, and which buffers they still hold.

#ifndef TAFFO_RUN_HERO_DMAENGINE_H
#define TAFFO_RUN_HERO_DMAENGINE_H

#include "program/Hardware.h"
#include <array>
#include <deque>

namespace taffo::run {

struct DmaJob {
  MemoryRange Source, Destination;
  /// Where the program asked for it.
  uint32_t Caller = 0;
  uint32_t Id = 0;
  uint64_t AcceptedAt = 0, StartsAt = 0, DoneAt = 0;
};

class DmaEngine {
public:
  explicit DmaEngine(const Hardware &Board) : Board(Board) {}

  /// Fills in the job's id and times.
  void submit(DmaJob &Job, uint64_t Now);
  /// Returns when the job is done, or nothing if there is no such job.
  std::optional<uint64_t> wait(uint32_t Id);
  /// Forgets the jobs that were done by a time that every core has passed.
  void retire(uint64_t Now);

  /// A job that nobody has waited for, and that at this time still writes these
  /// bytes, or reads them while the access writes.
  const DmaJob *conflict(uint32_t Address, uint32_t Bytes, bool IsWrite,
                         uint64_t Now) const {
    if (Pending.empty() || Now >= Pending.back().DoneAt)
      return nullptr;
    return findConflict({Address, Bytes}, IsWrite, Now);
  }

private:
  const DmaJob *findConflict(MemoryRange Access, bool IsWrite,
                             uint64_t Now) const;
  uint64_t duration(const DmaJob &Job) const;

  const Hardware &Board;
  std::deque<DmaJob> Pending;
  uint32_t LastId = 0;
  /// When the latest jobs are done, by id. The hardware queues three.
  static constexpr unsigned QueueDepth = 3;
  std::array<uint64_t, 1024> DoneAt = {};
};

} // namespace taffo::run

#endif // TAFFO_RUN_HERO_DMAENGINE_H
