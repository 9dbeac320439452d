// The heap grows up from the static data, towards the stack.

#include <errno.h>
#include <stddef.h>

extern "C" {
extern char __heap_start[], __heap_end[];

/// taffo-run compares the stack pointer with this to detect an overflow.
char *__taffo_heap_top = __heap_start;

void *sbrk(ptrdiff_t Bytes) {
  char *Old = __taffo_heap_top;
  // The stack may already have grown past its reserve.
  auto *Stack = static_cast<char *>(__builtin_frame_address(0)) - 64;
  char *Limit = Stack < __heap_end ? Stack : __heap_end;
  if (Bytes > Limit - Old || Bytes < __heap_start - Old) {
    errno = ENOMEM;
    return reinterpret_cast<void *>(-1);
  }
  __taffo_heap_top += Bytes;
  return Old;
}
}
