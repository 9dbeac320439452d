// The state of the OpenMP runtime.
//
// There is one league of one team, and only the outermost parallel region has
// several threads. Each thread keeps its state behind the thread pointer, so
// the location and thread number that Clang passes to every call are unused.

#ifndef TAFFO_OPENMP_TEAM_H
#define TAFFO_OPENMP_TEAM_H

#include "freestanding/SpinLock.h"
#include <stdint.h>

namespace taffo::openmp {

struct Location;

struct Thread {
  /// In the innermost team.
  unsigned Id = 0;
  unsigned TeamSize = 1;
  /// Parallel regions around this point.
  unsigned Level = 0;
  /// The team of several threads, if in one: its level, which is otherwise
  /// zero, and this thread's place in it.
  unsigned ActiveLevel = 0;
  unsigned ActiveId = 0;

  /// From num_threads and omp_set_num_threads; zero for no wish.
  unsigned NextTeamSize = 0;
  unsigned MaxThreads = 0;

  /// How much of the team's shared work this thread has gone past.
  uint32_t Singles = 0;
  uint32_t OrderedIterations = 0;
  uint64_t Iterations = 0;
};

/// The team of several threads. Its counters run on through all the constructs
/// of a region and are never reset inside it, so `nowait` needs no care.
struct Team {
  unsigned Size = 0;
  unsigned Level = 0;
  uint32_t Singles = 0;
  uint32_t OrderedIterations = 0;
  uint64_t Iterations = 0;
  SpinLock IterationsLock;
};

extern constinit thread_local Thread Self;
extern constinit Team Active;

/// The life of each core but the first.
[[noreturn]] void serveTeams(unsigned Id);

} // namespace taffo::openmp

#endif // TAFFO_OPENMP_TEAM_H
