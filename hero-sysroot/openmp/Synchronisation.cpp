// Barriers, single, master, critical, reductions and locks.

#include "openmp/Cores.h"
#include "openmp/Team.h"
#include <omp.h>

namespace taffo::openmp {
namespace {

SpinLock ReductionLock;
void *CopyPrivateSource;

/// Fits in the one word that omp_nest_lock_t has on the cluster.
struct NestedLock {
  uint16_t Owner;
  uint16_t Depth;
};
SpinLock NestedLocksLock;

SpinLock &asSpinLock(omp_lock_t *Lock) {
  return *reinterpret_cast<SpinLock *>(Lock);
}

} // namespace

extern "C" {

void __kmpc_barrier(Location *, int32_t) {
  if (Self.TeamSize > 1) [[likely]]
    meetCores();
}

void __kmpc_flush(Location *) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

int32_t __kmpc_master(Location *, int32_t) { return Self.Id == 0; }
void __kmpc_end_master(Location *, int32_t) {}

int32_t __kmpc_masked(Location *, int32_t, int32_t Filter) {
  return Self.Id == static_cast<unsigned>(Filter);
}
void __kmpc_end_masked(Location *, int32_t) {}

int32_t __kmpc_single(Location *, int32_t) {
  if (Self.TeamSize == 1)
    return true;
  uint32_t Number = ++Self.Singles;
  return __atomic_fetch_max(&Active.Singles, Number, __ATOMIC_RELAXED) < Number;
}
void __kmpc_end_single(Location *, int32_t) {}

void __kmpc_copyprivate(Location *, int32_t, size_t, void *Data,
                        void (*Copy)(void *To, void *From), int32_t RanSingle) {
  if (Self.TeamSize == 1)
    return;
  if (RanSingle)
    CopyPrivateSource = Data;
  meetCores();
  if (!RanSingle)
    Copy(Data, CopyPrivateSource);
  meetCores();
}

// Clang provides zeroed words for each name of a critical section.
void __kmpc_critical(Location *, int32_t, SpinLock *Name) { Name->lock(); }
void __kmpc_critical_with_hint(Location *, int32_t, SpinLock *Name, uint32_t) {
  Name->lock();
}
void __kmpc_end_critical(Location *, int32_t, SpinLock *Name) {
  Name->unlock();
}

// 1 tells each thread to combine its part with ordinary code, under the lock.
// The alternative, atomics, would need LR/SC for most types.
int32_t __kmpc_reduce_nowait(Location *, ...) {
  ReductionLock.lock();
  return 1;
}
void __kmpc_end_reduce_nowait(Location *, int32_t, void *) {
  ReductionLock.unlock();
}

int32_t __kmpc_reduce(Location *, ...) { return __kmpc_reduce_nowait(nullptr); }
void __kmpc_end_reduce(Location *, int32_t, void *) {
  ReductionLock.unlock();
  __kmpc_barrier(nullptr, 0);
}

void omp_init_lock(omp_lock_t *Lock) { *Lock = {}; }
void omp_destroy_lock(omp_lock_t *) {}
void omp_set_lock(omp_lock_t *Lock) { asSpinLock(Lock).lock(); }
void omp_unset_lock(omp_lock_t *Lock) { asSpinLock(Lock).unlock(); }
int omp_test_lock(omp_lock_t *Lock) { return asSpinLock(Lock).tryLock(); }

void omp_init_nest_lock(omp_nest_lock_t *Lock) { *Lock = {}; }
void omp_destroy_nest_lock(omp_nest_lock_t *) {}

int omp_test_nest_lock(omp_nest_lock_t *Lock) {
  ScopedLock Scope(NestedLocksLock);
  auto &State = *reinterpret_cast<NestedLock *>(Lock);
  if (State.Depth && State.Owner != Self.ActiveId)
    return 0;
  State.Owner = Self.ActiveId;
  return ++State.Depth;
}

void omp_set_nest_lock(omp_nest_lock_t *Lock) {
  // Waiting outside the inner lock leaves the owner free to take it.
  auto &State = *reinterpret_cast<NestedLock *>(Lock);
  while (!omp_test_nest_lock(Lock))
    while (__atomic_load_n(&State.Depth, __ATOMIC_ACQUIRE))
      continue;
}

void omp_unset_nest_lock(omp_nest_lock_t *Lock) {
  ScopedLock Scope(NestedLocksLock);
  --reinterpret_cast<NestedLock *>(Lock)->Depth;
}
}

} // namespace taffo::openmp
