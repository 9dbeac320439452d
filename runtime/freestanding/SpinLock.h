// A lock made of atomic swaps, since HERO's L1 has no LR/SC.

#ifndef TAFFO_FREESTANDING_SPINLOCK_H
#define TAFFO_FREESTANDING_SPINLOCK_H

namespace taffo {

/// One word, which is zero when unlocked.
class SpinLock {
public:
  bool tryLock() { return !__atomic_exchange_n(&Taken, 1, __ATOMIC_ACQUIRE); }
  void lock() {
    while (!tryLock())
      continue;
  }
  void unlock() { __atomic_store_n(&Taken, 0, __ATOMIC_RELEASE); }

private:
  int Taken = 0;
};

class ScopedLock {
public:
  explicit ScopedLock(SpinLock &Lock) : Lock(Lock) { Lock.lock(); }
  ~ScopedLock() { Lock.unlock(); }
  ScopedLock(const ScopedLock &) = delete;
  ScopedLock &operator=(const ScopedLock &) = delete;

private:
  SpinLock &Lock;
};

} // namespace taffo

#endif // TAFFO_FREESTANDING_SPINLOCK_H
