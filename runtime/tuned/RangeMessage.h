// The line that tells of a value outside its range. It uses no C library, so it
// links with any firmware, and adds no printf to one that has none.

#ifndef TAFFO_RUNTIME_TUNED_RANGEMESSAGE_H
#define TAFFO_RUNTIME_TUNED_RANGEMESSAGE_H

#include <stddef.h>

#if __STDC_HOSTED__
#include <stdio.h>
#endif

extern "C" {
/// Writes to the standard error of a host or of a virtual board. A firmware's
/// own start-up code doesn't define it.
#if __STDC_HOSTED__
[[maybe_unused]] static void __taffo_console(const char *Text, size_t Bytes) {
  // An abort may follow, which would lose what the program has printed so far.
  fflush(stdout);
  fwrite(Text, 1, Bytes, stderr);
}
#else
[[gnu::weak]] void __taffo_console(const char *Text, size_t Bytes);
#endif
}

namespace taffo {

inline void printRangeMessage(void (*Write)(const char *, size_t),
                              const char *File, unsigned Line,
                              const char *Variable, const char *Range,
                              const char *Ending) {
  char Digits[11] = {}, *First = Digits + sizeof Digits - 1;
  do
    *--First = static_cast<char>('0' + Line % 10);
  while (Line /= 10);
  const char *Pieces[] = {File,         ":",      First,
                          ": taffo: '", Variable, "' is outside its range ",
                          Range,        Ending};
  for (const char *Text : Pieces) {
    size_t Bytes = 0;
    while (Text[Bytes])
      ++Bytes;
    Write(Text, Bytes);
  }
}

} // namespace taffo

#endif // TAFFO_RUNTIME_TUNED_RANGEMESSAGE_H
