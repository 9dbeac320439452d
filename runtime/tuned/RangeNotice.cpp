// The default report of a false annotation, after which the program carries on.

#include "Fallback.h"
#include "RangeMessage.h"

#include <taffo.h>

// None of these is linked for the sake of this file.
extern "C" {
[[gnu::weak]] decltype(taffo_range_failure) taffo_range_failure,
    __taffo_default_range_failure;
}
[[gnu::weak]] void abortIfLinked() __asm__("abort");

[[gnu::weak, gnu::cold]] void taffo_range_notice(const char *File,
                                                 unsigned Line,
                                                 const char *Variable,
                                                 const char *Range) {
  if (auto *Write = __taffo_console)
    taffo::printRangeMessage(Write, File, Line, Variable, Range,
                             "; continuing in floating point\n");
}

void __taffo_false_annotation(const taffo::RangeMessage *Message,
                              volatile char *IsReported) {
  if (*IsReported)
    return;
  auto [File, Line, Variable, Range] = *Message;
  // A program with a handler of its own has asked to stop.
  if (auto *volatile Handler = taffo_range_failure;
      Handler && Handler != __taffo_default_range_failure) {
    Handler(File, Line, Variable, Range);
    if (abortIfLinked)
      abortIfLinked();
    __builtin_trap();
  }
  *IsReported = 1;
  taffo_range_notice(File, Line, Variable, Range);
}
