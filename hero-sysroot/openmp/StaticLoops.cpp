// Loops whose iterations each thread works out for itself. Clang has already
// made the step 1 and skipped an empty loop.

#include "openmp/Schedule.h"
#include "openmp/Team.h"

namespace taffo::openmp {
namespace {

/// A division takes over 30 cycles, and most teams are a power of two.
template <typename Count> Count divide(Count Value, unsigned Threads) {
  if (Threads & (Threads - 1)) [[unlikely]]
    return Value / Threads;
  return Value >>
         ((Threads > 1) + (Threads > 2) + (Threads > 4) + (Threads > 8));
}

template <typename Count>
[[gnu::noinline]] void dealChunks(unsigned Id, unsigned Threads, Count Chunk,
                                  int32_t &IsLast, Count &Lower, Count &Upper,
                                  Count &Stride) {
  Count Trips = Upper - Lower + 1;
  Chunk = Chunk > Trips ? Trips : Chunk;
  Count LastChunk = Chunk == 1 ? Trips - 1 : (Trips - 1) / Chunk;
  IsLast = LastChunk - divide(LastChunk, Threads) * Threads == Id;
  // Threads and chunks beyond the end are cut, so that no sum wraps.
  Stride = Chunk * (LastChunk < Threads ? LastChunk + 1 : Threads);
  Lower += Id > LastChunk ? Trips : Chunk * Id;
  Upper = Lower + Chunk - 1;
}

template <typename Count, typename Signed>
[[gnu::always_inline]] inline void share(int32_t Code, Signed Chunk,
                                         int32_t &IsLast, Count &Lower,
                                         Count &Upper, Count &Stride) {
  unsigned Id = Self.Id, Threads = Self.TeamSize;
  // The distribute construct runs outside parallel regions, in a team of one.
  Schedule Kind = scheduleOf(Code);
  if (Kind != Schedule::Static && Kind != Schedule::Distribute) [[unlikely]]
    return dealChunks<Count>(Id, Threads, Chunk < 1 ? 1 : Chunk, IsLast, Lower,
                             Upper, Stride);
  Count First = Lower, Last = Upper, Trips = Last - First + 1;
  Count Each = divide(Trips, Threads);
  auto Extra = static_cast<unsigned>(Trips - Each * Threads);
  Count Mine = Each + (Id < Extra);
  First += Each * Id + (Id < Extra ? Id : Extra);
  IsLast = (Mine != 0) & (First + Mine - 1 == Last);
  Lower = First;
  Upper = First + Mine - 1;
  Stride = Trips;
}

} // namespace

#define DEFINE_STATIC_INIT(Suffix, Counter, Signed, Count)                     \
  void __kmpc_for_static_init_##Suffix(                                        \
      Location *, int32_t, int32_t Code, int32_t *IsLast, Count *Lower,        \
      Count *Upper, Count *Stride, Signed, Signed Chunk) {                     \
    share(Code, Chunk, *IsLast, *Lower, *Upper, *Stride);                      \
  }

extern "C" {
TAFFO_FOR_EACH_COUNTER(DEFINE_STATIC_INIT)

void __kmpc_for_static_fini(Location *, int32_t) {}
}

} // namespace taffo::openmp
