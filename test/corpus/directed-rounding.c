// Linked into a program, this makes it round up if ROUND_UP is in the
// environment, and down otherwise. The link needs --wrap=printf.

#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void directRounding(void) {
  fesetround(getenv("ROUND_UP") ? FE_UPWARD : FE_DOWNWARD);
}

/// The last printed digit must not pass for an error of the computation.
int __wrap_printf(const char *Format, ...) {
  int Mode = fegetround();
  fesetround(FE_TONEAREST);
  va_list Arguments;
  va_start(Arguments, Format);
  int Written = vprintf(Format, Arguments);
  va_end(Arguments);
  fesetround(Mode);
  return Written;
}
