// picolibc's memmove goes byte by byte when it moves data up, as every delay
// line does. Beside fixed point, that would take longer than the filter.

#include <stddef.h>
#include <stdint.h>

namespace {

struct [[gnu::may_alias]] Half {
  uint16_t Bits;
};
struct [[gnu::may_alias]] Word {
  uint32_t Bits;
};

/// Moves \p Count units, four at a time, in the direction of \p Step.
template <int Step, typename Unit>
void moveUnits(Unit *To, const Unit *From, size_t Count) {
  constexpr int First = Step < 0 ? -1 : 0;
  if (Step < 0) {
    To += Count;
    From += Count;
  }
  for (const Unit *End = From + Step * static_cast<ptrdiff_t>(Count & ~3U);
       From != End; To += 4 * Step, From += 4 * Step) {
    Unit A = From[First], B = From[First + Step], C = From[First + 2 * Step],
         D = From[First + 3 * Step];
    To[First] = A;
    To[First + Step] = B;
    To[First + 2 * Step] = C;
    To[First + 3 * Step] = D;
  }
  for (Count &= 3; Count != 0; --Count, To += Step, From += Step)
    To[First] = From[First];
}

template <typename Unit> void moveAs(void *To, const void *From, size_t Bytes) {
  auto *Move = To < From ? moveUnits<1, Unit> : moveUnits<-1, Unit>;
  Move(static_cast<Unit *>(To), static_cast<const Unit *>(From),
       Bytes / sizeof(Unit));
}

} // namespace

extern "C" void *memmove(void *To, const void *From, size_t Bytes) {
  uintptr_t All = reinterpret_cast<uintptr_t>(To) |
                  reinterpret_cast<uintptr_t>(From) | Bytes;
  if (All % sizeof(Word) == 0)
    moveAs<Word>(To, From, Bytes);
  else if (All % sizeof(Half) == 0)
    moveAs<Half>(To, From, Bytes);
  else
    moveAs<unsigned char>(To, From, Bytes);
  return To;
}

#ifdef __arm__
// The names that Arm's compilers call it by.
__asm__(".irp name, __aeabi_memmove, __aeabi_memmove4, __aeabi_memmove8\n"
        ".global \\name\n"
        ".thumb_set \\name, memmove\n"
        ".endr");
#endif
