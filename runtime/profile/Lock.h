#ifndef TAFFO_PROFILE_LOCK_H
#define TAFFO_PROFILE_LOCK_H

#include "profile/Text.h"

#if __STDC_HOSTED__
#include <sched.h>
#endif

namespace taffo::profile {

/// Keeps other threads away from a tally. A Cortex-M has one core, where
/// waiting for the code that an interrupt has stopped would never end.
/// Elsewhere a handler that has stopped the holder goes ahead after a long
/// wait.
class TallyLock {
public:
  explicit TallyLock([[maybe_unused]] Tally &Of) {
#ifdef __arm__
    __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(Masked) : : "memory");
#else
    Word = &Of.Lock;
    constexpr uint32_t MostTries = 1 << 20;
    for (uint32_t Try = 0;
         __atomic_exchange_n(Word, 1, __ATOMIC_ACQUIRE) && Try < MostTries;
         ++Try) {
#if __STDC_HOSTED__
      sched_yield();
#endif
    }
#endif
  }

  ~TallyLock() {
#ifdef __arm__
    __asm__ volatile("msr primask, %0" : : "r"(Masked) : "memory");
#else
    __atomic_store_n(Word, 0, __ATOMIC_RELEASE);
#endif
  }

  TallyLock(const TallyLock &) = delete;
  TallyLock &operator=(const TallyLock &) = delete;

private:
#ifdef __arm__
  uint32_t Masked;
#else
  uint32_t *Word;
#endif
};

} // namespace taffo::profile

#endif // TAFFO_PROFILE_LOCK_H
