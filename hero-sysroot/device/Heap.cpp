// The L1 and L2 heaps: first fit from a list of free blocks in address order.
// As on HERO, a block takes its size plus 4, rounded up to 8.

#include "Peripherals.h"
#include "freestanding/SpinLock.h"
#include <hero-target.h>
#include <stdlib.h>
#include <string.h>

using namespace taffo;
using namespace taffo::hero;

extern "C" char __hero_l1_heap[], __pulp_l1_end[], __hero_l2_heap[],
    __pulp_l2_end[];

namespace {

/// Starts at 4 modulo 8, so that the user's part is aligned.
struct Block {
  /// While allocated it is scrambled with the address, which exposes a wrong
  /// pointer, a second free, or an overrun of the block before.
  uint32_t Bytes;
  Block *Next;

  char *begin() { return reinterpret_cast<char *>(this); }
  Block *after() { return reinterpret_cast<Block *>(begin() + Bytes); }
  uint32_t key() const { return ~reinterpret_cast<uintptr_t>(this); }
  static Block *of(void *Memory) {
    return reinterpret_cast<Block *>(static_cast<char *>(Memory) - 4);
  }
};

class Heap {
public:
  constexpr Heap(char *Begin, char *End, Notice Exhausted)
      : Begin(Begin), End(End), Exhausted(Exhausted) {}

  void *allocate(uint32_t Size, const void *Caller) {
    ScopedLock Scope(Lock);
    resetIfEmpty();
    uint32_t Bytes = bytesFor(Size);
    Block **Link = &Free;
    while (*Link && (*Link)->Bytes < Bytes)
      Link = &(*Link)->Next;
    Block *Found = *Link;
    if (!Found) {
      notify(Exhausted, Size, Caller);
      return nullptr;
    }
    uint32_t Spare = Found->Bytes - Bytes;
    Found->Bytes = Bytes;
    if (Spare)
      *Found->after() = {Spare, Found->Next};
    *Link = Spare ? Found->after() : Found->Next;
    return take(Found);
  }

  /// From the far end, where it leaves no hole among the other blocks.
  void *allocateLast(uint32_t Size) {
    ScopedLock Scope(Lock);
    resetIfEmpty();
    Block *Last = Free;
    while (Last && Last->Next)
      Last = Last->Next;
    if (!Last || Last->Bytes <= bytesFor(Size))
      return nullptr;
    Last->Bytes -= bytesFor(Size);
    Last->after()->Bytes = bytesFor(Size);
    return take(Last->after());
  }

  void release(void *Memory, const void *Caller) {
    if (!Memory)
      return;
    ScopedLock Scope(Lock);
    Block *Freed = Block::of(Memory);
    Freed->Bytes = sizeOf(Memory, Caller) + 4;
    setInUse(InUse - Freed->Bytes);
    Block *Before = nullptr, *After = Free;
    for (; After && After < Freed; After = After->Next)
      Before = After;
    Freed->Next = After;
    (Before ? Before->Next : Free) = Freed;
    mergeWithNext(Freed);
    if (Before)
      mergeWithNext(Before);
  }

  /// The usable bytes of an allocation. Anything else ends the program.
  uint32_t sizeOf(void *Memory, const void *Caller) const {
    Block *Header = Block::of(Memory);
    auto Address = reinterpret_cast<uintptr_t>(Memory);
    if (Address % 8 == 0 && Header->begin() > Begin && Header->begin() < End) {
      uint32_t Bytes = Header->Bytes ^ Header->key();
      if (Bytes && Bytes % 8 == 0 && Bytes <= InUse)
        return Bytes - 4;
    }
    notify(Notice::BadFree, Address, Caller);
    abort();
  }

private:
  static uint32_t bytesFor(uint32_t Size) {
    return Size > INT32_MAX ? UINT32_MAX : (Size + 11) & ~7U;
  }

  void resetIfEmpty() {
    if (InUse)
      return;
    Free = reinterpret_cast<Block *>(Begin + 4);
    uint32_t All = End - Begin;
    *Free = {All < 16 ? 0 : (All - 4) & ~7U, nullptr};
  }

  void *take(Block *Found) {
    setInUse(InUse + Found->Bytes);
    Found->Bytes ^= Found->key();
    return Found->begin() + 4;
  }

  static void mergeWithNext(Block *First) {
    if (First->after() == First->Next)
      *First = {First->Bytes + First->Next->Bytes, First->Next->Next};
  }

  void setInUse(uint32_t Bytes) {
    InUse = Bytes;
    if (Exhausted == Notice::L1Exhausted)
      notify(Notice::L1InUse, Bytes, nullptr);
  }

  char *Begin, *End;
  Notice Exhausted;
  SpinLock Lock;
  Block *Free = nullptr;
  uint32_t InUse = 0;
};

constinit Heap L1(__hero_l1_heap, __pulp_l1_end, Notice::L1Exhausted);
constinit Heap L2(__hero_l2_heap, __pulp_l2_end, Notice::L2Exhausted);

} // namespace

#define CALLER __builtin_return_address(0)

void *hero_l1malloc(int32_t Size) { return L1.allocate(Size, CALLER); }
void *hero_l2malloc(int32_t Size) { return L2.allocate(Size, CALLER); }
void hero_l1free(void *Memory) { L1.release(Memory, CALLER); }
void hero_l2free(void *Memory) { L2.release(Memory, CALLER); }

/// Brings a kernel's math tables from the host's memory into L1. If code that
/// the compiler didn't see has taken their room, they are used where they are.
extern "C" void *__hero_load_tables(void *Source, uint32_t Bytes) {
  void *Copy = L1.allocateLast(Bytes);
  if (!Copy)
    return Source;
  hero_memcpy_host2dev(Copy, Source, Bytes);
  return Copy;
}

extern "C" void __hero_free_tables(void *Copy, void *Source) {
  if (Copy != Source)
    L1.release(Copy, CALLER);
}

void *hero_l3malloc(int32_t Size) {
  notify(Notice::L3Unavailable, Size, CALLER);
  return nullptr;
}

void hero_l3free(void *) {}

// C's heap is the L2 heap.

void *malloc(size_t Size) { return L2.allocate(Size, CALLER); }
void free(void *Memory) { L2.release(Memory, CALLER); }

void *calloc(size_t Count, size_t Size) {
  size_t Bytes = 0;
  if (__builtin_mul_overflow(Count, Size, &Bytes))
    return nullptr;
  void *Memory = L2.allocate(Bytes, CALLER);
  return Memory ? memset(Memory, 0, Bytes) : nullptr;
}

void *realloc(void *Old, size_t Size) {
  size_t OldSize = Old ? L2.sizeOf(Old, CALLER) : 0;
  if (Old && Size <= OldSize)
    return Old;
  void *New = L2.allocate(Size, CALLER);
  if (New && Old) {
    memcpy(New, Old, OldSize);
    L2.release(Old, CALLER);
  }
  return New;
}

void *aligned_alloc(size_t Alignment, size_t Size) {
  return Alignment <= 8 ? L2.allocate(Size, CALLER) : nullptr;
}
