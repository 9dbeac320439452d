// The default report of a value that stops the program.

#include "RangeMessage.h"

#include <taffo.h>

#if __STDC_HOSTED__
static void printBytes(const char *Text, size_t Bytes) {
  __taffo_console(Text, Bytes);
}
#else
// The output hooks of newlib and of picolibc, if the firmware has either.
extern "C" [[gnu::weak]] int _write(int, const void *, size_t);
extern "C" [[gnu::weak]] int write(int, const void *, size_t);

static void printBytes(const char *Text, size_t Bytes) {
  constexpr int Stderr = 2;
  if (auto *Write = _write ? _write : write)
    Write(Stderr, Text, Bytes);
}
#endif

extern "C" [[gnu::cold]] void
__taffo_default_range_failure(const char *File, unsigned Line,
                              const char *Variable, const char *Range) {
  taffo::printRangeMessage(printBytes, File, Line, Variable, Range, "\n");
}

[[gnu::weak, gnu::alias("__taffo_default_range_failure")]] void
taffo_range_failure(const char *, unsigned, const char *, const char *);
