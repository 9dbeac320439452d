// What compiled C++ calls where there is no C++ library, as on RV32. Each is
// weak, so that a program can bring its own.

#include "freestanding/SpinLock.h"
#include <stdlib.h>

namespace std {
enum class align_val_t : size_t {};
} // namespace std

/// Without exceptions, running out of memory ends the program.
static void *orAbort(void *Memory) {
  if (!Memory)
    abort();
  return Memory;
}

[[gnu::weak]] void *operator new(size_t Bytes) {
  return orAbort(malloc(Bytes ? Bytes : 1));
}
[[gnu::weak]] void *operator new[](size_t Bytes) { return operator new(Bytes); }
[[gnu::weak]] void operator delete(void *Memory) noexcept { free(Memory); }
[[gnu::weak]] void operator delete[](void *Memory) noexcept {
  operator delete(Memory);
}
[[gnu::weak]] void operator delete(void *Memory, size_t) noexcept {
  operator delete(Memory);
}
[[gnu::weak]] void operator delete[](void *Memory, size_t) noexcept {
  operator delete[](Memory);
}

using Alignment = std::align_val_t;

[[gnu::weak]] void *operator new(size_t Bytes, Alignment To) {
  return orAbort(aligned_alloc(static_cast<size_t>(To), Bytes ? Bytes : 1));
}
[[gnu::weak]] void *operator new[](size_t Bytes, Alignment To) {
  return operator new(Bytes, To);
}
[[gnu::weak]] void operator delete(void *Memory, Alignment) noexcept {
  free(Memory);
}
[[gnu::weak]] void operator delete[](void *Memory, Alignment To) noexcept {
  operator delete(Memory, To);
}
[[gnu::weak]] void operator delete(void *Memory, size_t,
                                   Alignment To) noexcept {
  operator delete(Memory, To);
}
[[gnu::weak]] void operator delete[](void *Memory, size_t,
                                     Alignment To) noexcept {
  operator delete[](Memory, To);
}

extern "C" {

[[gnu::weak]] void __cxa_pure_virtual() { abort(); }

// A guard's first byte says "initialised". Its second word is a lock, because
// HERO's cores may race for a local static.
struct Guard {
  char Initialised;
  taffo::SpinLock Lock;
};

[[gnu::weak]] void __cxa_guard_abort(Guard *G) { G->Lock.unlock(); }

[[gnu::weak]] int __cxa_guard_acquire(Guard *G) {
  G->Lock.lock();
  if (!G->Initialised)
    return 1;
  __cxa_guard_abort(G);
  return 0;
}

[[gnu::weak]] void __cxa_guard_release(Guard *G) {
  G->Initialised = 1;
  __cxa_guard_abort(G);
}
}
