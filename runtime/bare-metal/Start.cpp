// Prepares memory, fetches the command line and runs main.

#include <picolibc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern "C" {
#include <picotls.h>
#include <semihost.h>

extern char __data_start[], __data_end[], __data_source[];
extern char __bss_start[], __bss_end[];
extern char __tls_base[], __tdata_source[], __tdata_size[];
void __libc_init_array();
int programMain(int Count, char **Arguments) __asm__("main");
}

static void prepareMemory() {
  memcpy(__data_start, __data_source, __data_end - __data_start);
  memset(__bss_start, 0, __bss_end - __bss_start);
  memcpy(__tls_base, __tdata_source, reinterpret_cast<size_t>(__tdata_size));
  _set_tls(__tls_base);
}

/// Splits at spaces, in place, except after a backslash. The words end up one
/// after another, each with its terminator; returns how many there are.
static int splitWords(char *Line) {
  int Count = 1;
  char *To = Line;
  for (const char *From = Line; *From; ++From) {
    if (*From == '\\' && From[1]) {
      *To++ = *++From;
    } else if (*From == ' ') {
      *To++ = '\0';
      ++Count;
    } else {
      *To++ = *From;
    }
  }
  *To = '\0';
  return Count;
}

/// How the report of a failed range check gets out. It refers to this weakly,
/// so the definition has to be in a file that is always linked.
extern "C" [[gnu::weak]] int _write(int Descriptor, const void *Text,
                                    size_t Bytes) {
  fflush(stdout);
  return write(Descriptor, Text, Bytes);
}

extern "C" [[noreturn]] void __taffo_start() {
  prepareMemory();
  __libc_init_array();

  // Semihosting only says whether the line fits. The stack grows a step at a
  // time, and the steps are contiguous, so a short line costs little RAM.
  constexpr int Step = 32, Limit = 4096;
  char *Line = nullptr;
  int Count = 0;
  for (int Size = Step; !Count && Size <= Limit; Size += Step) {
    Line = static_cast<char *>(__builtin_alloca(Step));
    if (sys_semihost_get_cmdline(Line, Size) == 0)
      Count = splitWords(Line);
  }
  auto **Arguments =
      static_cast<char **>(__builtin_alloca((Count + 1) * sizeof(char *)));
  for (int Index = 0; Index != Count; ++Index, Line += strlen(Line) + 1)
    Arguments[Index] = Line;
  Arguments[Count] = nullptr;
  exit(programMain(Count, Arguments));
}
