// The parallel and teams constructs. A fork writes the region to L1 and wakes
// the cores; the join is the hardware's barrier.

#include "openmp/Cores.h"
#include "openmp/Team.h"
#include <stdarg.h>

namespace taffo::openmp {

constinit thread_local Thread Self;
constinit Team Active;

namespace {

constexpr unsigned InRegisters = 6, Several = 16, MaxCaptures = 64;

/// An outlined region, with the variables that it captures.
struct Region {
  void (*Body)();
  unsigned Count;
  void *Captures[MaxCaptures];

  void capture(void (*Outlined)(), unsigned Captured, va_list List,
               const void *Caller) {
    if (Captured > MaxCaptures)
      refuseCaptures(MaxCaptures, Caller);
    Body = Outlined;
    Count = Captured;
    for (void **Slot = Captures; Slot != Captures + Captured; ++Slot)
      *Slot = va_arg(List, void *);
  }

  // A function ignores extra arguments, so three signatures serve all regions.
  [[gnu::always_inline]] void run(int32_t *Id) const {
    if (Count <= InRegisters) [[likely]]
      call(Id, __make_integer_seq<Sequence, unsigned, InRegisters>());
    else if (Count <= Several)
      callWithStack<Several>(Id);
    else
      callWithStack<MaxCaptures>(Id);
  }

private:
  template <typename T, T...> struct Sequence {};
  template <unsigned> using Capture = void *;

  template <unsigned... Index>
  [[gnu::always_inline]] void call(int32_t *Id,
                                   Sequence<unsigned, Index...>) const {
    reinterpret_cast<void (*)(int32_t *, int32_t *, Capture<Index>...)>(Body)(
        Id, Id, Captures[Index]...);
  }

  template <unsigned N>
  [[gnu::noinline]] void callWithStack(int32_t *Id) const {
    call(Id, __make_integer_seq<Sequence, unsigned, N>());
  }
};

Region Shared;

[[gnu::always_inline]] inline void runAsMember(unsigned Id) {
  Self.TeamSize = Active.Size;
  Self.Level = Self.ActiveLevel = Active.Level;
  Self.Singles = Self.OrderedIterations = 0;
  Self.Iterations = 0;
  auto Number = static_cast<int32_t>(Id);
  Shared.run(&Number);
}

// Kept apart, so that a real fork doesn't need this much stack.
[[gnu::noinline]] void runAlone(void (*Body)(), unsigned Count, va_list List,
                                const void *Caller) {
  Region Own;
  Own.capture(Body, Count, List, Caller);
  int32_t Number = 0;
  Own.run(&Number);
}

unsigned takeTeamSize() {
  unsigned Wanted = Self.NextTeamSize ? Self.NextTeamSize : Self.MaxThreads;
  Self.NextTeamSize = 0;
  if (Self.ActiveLevel)
    return 1;
  return Wanted && Wanted < coreCount() ? Wanted : coreCount();
}

} // namespace

#ifdef __riscv
void serveTeams(unsigned Id) {
  Self.Id = Self.ActiveId = Id;
  for (hero::sleepOn(hero::Register::AwaitTeam);;
       hero::sleepOn(hero::Register::LeaveTeam))
    runAsMember(Id);
}
#endif

extern "C" {

void __kmpc_serialized_parallel(Location *, int32_t) {
  Self.NextTeamSize = 0;
  Self.Id = 0;
  Self.TeamSize = 1;
  ++Self.Level;
}

void __kmpc_end_serialized_parallel(Location *, int32_t) {
  if (--Self.Level == Self.ActiveLevel && Self.ActiveLevel) {
    Self.Id = Self.ActiveId;
    Self.TeamSize = Active.Size;
  }
}

void __kmpc_fork_call(Location *, int32_t Count, void (*Body)(), ...) {
  va_list List;
  va_start(List, Body);
  if (unsigned Size = takeTeamSize(); Size > 1) [[likely]] {
    Shared.capture(Body, Count, List, __builtin_return_address(0));
    Active = {.Size = Size, .Level = Self.Level + 1, .IterationsLock = {}};
    wakeCores(Size);
    runAsMember(0);
    meetCores();
    --Self.Level;
    Self.ActiveLevel = 0;
    Self.TeamSize = 1;
  } else {
    __kmpc_serialized_parallel(nullptr, 0);
    runAlone(Body, Count, List, __builtin_return_address(0));
    __kmpc_end_serialized_parallel(nullptr, 0);
  }
  va_end(List);
}

void __kmpc_fork_teams(Location *, int32_t Count, void (*Body)(), ...) {
  va_list List;
  va_start(List, Body);
  runAlone(Body, Count, List, __builtin_return_address(0));
  Self.MaxThreads = 0;
  va_end(List);
}

void __kmpc_push_num_threads(Location *, int32_t, int32_t Threads) {
  Self.NextTeamSize = Threads;
}

void __kmpc_push_num_teams(Location *, int32_t, int32_t, int32_t ThreadLimit) {
  Self.MaxThreads = ThreadLimit;
}

void __kmpc_set_thread_limit(Location *, int32_t, int32_t ThreadLimit) {
  if (OnCluster)
    Self.MaxThreads = ThreadLimit;
}

// Each thread is bound to its core already.
void __kmpc_push_proc_bind(Location *, int32_t, int) {}

int32_t __kmpc_global_thread_num(Location *) { return 0; }
}

} // namespace taffo::openmp
