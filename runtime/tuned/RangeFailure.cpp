// The default report of a failed range check. On a board it uses no C library,
// so it links with any firmware, and adds no printf to one that has none.

#include <stddef.h>
#include <taffo.h>

#if __STDC_HOSTED__
#include <stdio.h>

static void printBytes(const char *Text, size_t Bytes) {
  // The abort that follows would lose what the program has printed so far.
  fflush(stdout);
  fwrite(Text, 1, Bytes, stderr);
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

static void print(const char *Text) {
  size_t Bytes = 0;
  while (Text[Bytes])
    ++Bytes;
  printBytes(Text, Bytes);
}

static void print(unsigned Number) {
  char Digits[10], *End = Digits + sizeof Digits, *First = End;
  do
    *--First = static_cast<char>('0' + Number % 10);
  while (Number /= 10);
  printBytes(First, End - First);
}

[[gnu::weak, gnu::cold]] void taffo_range_failure(const char *File,
                                                  unsigned Line,
                                                  const char *Variable,
                                                  const char *Range) {
  print(File);
  print(":");
  print(Line);
  print(": taffo: '");
  print(Variable);
  print("' is outside its range ");
  print(Range);
  print("\n");
}
