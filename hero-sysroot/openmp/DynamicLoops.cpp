// Loops whose threads ask for one chunk after another: dynamic, guided, runtime
// and ordered ones. Clang has already made the step 1.

#include "openmp/Schedule.h"
#include "openmp/Team.h"
#include <omp.h>

namespace taffo::openmp {
namespace {

/// Iterations [Begin, End) of a loop, counted from zero.
struct Chunk {
  uint64_t Begin = 0, End = 0;
};

struct Loop {
  Schedule Kind = Schedule::Static;
  uint64_t Lower = 0, Trips = 0, ChunkSize = 0;
  /// In a static schedule, this thread's next chunk. In the others, the value
  /// of the team's counter at which the loop starts.
  uint64_t Position = 0;
  /// The team's count of ordered iterations at which the loop starts, and at
  /// which this thread's current iteration has its turn.
  uint32_t FirstTurn = 0, Turn = 0;
};

/// A team of one takes a whole loop at once, and so needs no state while the
/// body runs, however deeply it is nested in the loop of a real team.
constinit thread_local struct {
  uint64_t Lower = 0, Trips = 0;
} Solo;
constinit thread_local Loop Current;

omp_sched_t RuntimeKind = omp_sched_static;
int RuntimeChunk = 0;

Schedule runtimeSchedule() {
  switch (RuntimeKind & ~omp_sched_monotonic) {
  case omp_sched_static:
    return RuntimeChunk > 0 ? Schedule::StaticChunked : Schedule::Static;
  case omp_sched_dynamic:
    return Schedule::Dynamic;
  default:
    return Schedule::Guided;
  }
}

void begin(int32_t Code, uint64_t Lower, uint64_t Trips, int64_t ChunkSize) {
  if (Self.TeamSize == 1) {
    Solo = {Lower, Trips};
    return;
  }
  Schedule Kind = scheduleOf(Code);
  if (Kind == Schedule::Runtime || Kind == Schedule::RuntimeSimd) {
    Kind = runtimeSchedule();
    ChunkSize = RuntimeChunk;
  }
  Current = {Kind, Lower, Trips,
             ChunkSize < 1 ? 1 : static_cast<uint64_t>(ChunkSize)};
  if (Kind == Schedule::Static) {
    Current.Kind = Schedule::StaticChunked;
    Current.ChunkSize = (Trips + Self.TeamSize - 1) / Self.TeamSize;
  }
  if (Current.Kind == Schedule::StaticChunked) {
    Current.Position = Current.ChunkSize * Self.Id;
  } else {
    Current.Position = Self.Iterations;
    Self.Iterations += Trips;
  }
  Current.FirstTurn = Self.OrderedIterations;
  if (isOrdered(Code))
    Self.OrderedIterations += Trips;
}

Chunk chunkAt(uint64_t Begin, uint64_t Size) {
  if (Begin >= Current.Trips)
    return {};
  return {Begin, Size < Current.Trips - Begin ? Begin + Size : Current.Trips};
}

Chunk takeChunk() {
  uint64_t Size = Current.ChunkSize;
  if (Current.Kind == Schedule::StaticChunked) {
    Chunk Mine = chunkAt(Current.Position, Size);
    Current.Position += Size * Self.TeamSize;
    return Mine;
  }
  ScopedLock Scope(Active.IterationsLock);
  uint64_t Begin = Active.Iterations - Current.Position;
  if (Current.Kind != Schedule::Dynamic && Begin < Current.Trips) {
    uint64_t Share = (Current.Trips - Begin) / (2 * Self.TeamSize);
    Size = Share > Size ? Share : Size;
  }
  Chunk Mine = chunkAt(Begin, Size);
  Active.Iterations += Mine.End - Mine.Begin;
  return Mine;
}

template <typename Count>
bool next(int32_t &IsLast, Count &Lower, Count &Upper) {
  bool Alone = Self.TeamSize == 1;
  Chunk Mine = Alone ? Chunk{0, Solo.Trips} : takeChunk();
  if (Mine.Begin == Mine.End)
    return false;
  uint64_t First = Alone ? Solo.Lower : Current.Lower;
  Lower = First + Mine.Begin;
  Upper = First + Mine.End - 1;
  IsLast = Alone || Mine.End == Current.Trips;
  if (Alone)
    Solo.Trips = 0;
  else
    Current.Turn = Current.FirstTurn + Mine.Begin;
  return true;
}

void awaitTurn() {
  while (Self.TeamSize > 1 && __atomic_load_n(&Active.OrderedIterations,
                                              __ATOMIC_ACQUIRE) != Current.Turn)
    continue;
}

void endOrderedIteration() {
  awaitTurn();
  if (Self.TeamSize > 1)
    __atomic_store_n(&Active.OrderedIterations, ++Current.Turn,
                     __ATOMIC_RELEASE);
}

} // namespace

#define DEFINE_DISPATCH(Suffix, Counter, Signed, Count)                        \
  void __kmpc_dispatch_init_##Suffix(Location *, int32_t, int32_t Code,        \
                                     Counter Lower, Counter Upper, Signed,     \
                                     Signed ChunkSize) {                       \
    begin(Code, Lower, Upper < Lower ? 0 : uint64_t(Upper - Lower) + 1,        \
          ChunkSize);                                                          \
  }                                                                            \
  int __kmpc_dispatch_next_##Suffix(Location *, int32_t, int32_t *IsLast,      \
                                    Count *Lower, Count *Upper,                \
                                    Signed *Stride) {                          \
    *Stride = 1;                                                               \
    return next(*IsLast, *Lower, *Upper);                                      \
  }                                                                            \
  void __kmpc_dispatch_fini_##Suffix(Location *, int32_t) {                    \
    endOrderedIteration();                                                     \
  }

extern "C" {
TAFFO_FOR_EACH_COUNTER(DEFINE_DISPATCH)

void __kmpc_dispatch_deinit(Location *, int32_t) {}

void __kmpc_ordered(Location *, int32_t) { awaitTurn(); }
// The turn passes on at the end of the iteration.
void __kmpc_end_ordered(Location *, int32_t) {}

void omp_set_schedule(omp_sched_t Kind, int ChunkSize) {
  RuntimeKind = Kind;
  RuntimeChunk = ChunkSize;
}

void omp_get_schedule(omp_sched_t *Kind, int *ChunkSize) {
  *Kind = RuntimeKind;
  *ChunkSize = RuntimeChunk;
}
}

} // namespace taffo::openmp
