// Output, and the end of the program. Device code is compiled with the host's
// headers, so this also has the glibc names that those expand to.

#include "Peripherals.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

using namespace taffo::hero;

// The streams hold no state, so all cores can share them.
template <Register Port> static int put(char Letter, FILE *) {
  peripheral(Port) = static_cast<unsigned char>(Letter);
  return static_cast<unsigned char>(Letter);
}

// The host passes these for its own streams, when a target region names them.
FILE __hero_stdout = {0, __SWR, put<Register::Stdout>, nullptr, nullptr};
FILE __hero_stderr = {0, __SWR, put<Register::Stderr>, nullptr, nullptr};
FILE *const stdout = &__hero_stdout;
FILE *const stderr = &__hero_stderr;

[[noreturn]] static void halt() {
  for (;;)
    __asm__ volatile("wfi");
}

extern "C" {

int _write(int Descriptor, const void *Text, size_t Bytes) {
  return static_cast<int>(
      fwrite(Text, 1, Bytes, Descriptor == STDERR_FILENO ? stderr : stdout));
}

void __taffo_console(const char *Text, size_t Bytes) {
  _write(STDERR_FILENO, Text, Bytes);
}

void _exit(int Status) {
  peripheral(Register::Exit) = Status;
  halt();
}

void exit(int Status) { _exit(Status); }

void abort() {
  notify(Notice::Abort, 0, __builtin_return_address(0));
  halt();
}

// The device is switched off without running destructors.
int __cxa_atexit(void (*)(void *), void *, void *) { return 0; }

int *__errno_location() { return &errno; }

[[noreturn]] void __assert_fail(const char *Condition, const char *File,
                                unsigned Line, const char *Function) {
  fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", File, Line, Function,
          Condition);
  notify(Notice::Abort, 0, __builtin_return_address(0));
  halt();
}
}
