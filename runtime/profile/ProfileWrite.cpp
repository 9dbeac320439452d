// Turns an instrumented program's tallies into a block of its profile. On a
// board it uses no C library, so it links with any firmware.

#include "profile/Lock.h"
#include <taffo.h>

#if __STDC_HOSTED__
#include <stdio.h>
#include <stdlib.h>
#endif

using namespace taffo::profile;

namespace {

#if __STDC_HOSTED__

class Output {
public:
  Output() : Stream(open_memstream(&Text, &Size)) {}
  ~Output() {
    if (Stream && fclose(Stream) == 0)
      addToFile(Text, Size);
    else
      fputs("taffo: no memory is left to write the profile\n", stderr);
    free(Text);
  }
  void write(const char *More, size_t Bytes) {
    if (Stream)
      fwrite(More, 1, Bytes, Stream);
  }

private:
  char *Text = nullptr;
  size_t Size = 0;
  FILE *Stream;
};

#else

class Output {
public:
  /// taffo-run merges what it is given. Under a debugger, blocks pile up.
  Output() : Handle(open(BoardChannel, Reading)) {
    if (Handle == ~uintptr_t{0})
      Handle = open(DefaultPath, Appending);
  }
  ~Output() { call(Close, {Handle}); }
  void write(const char *More, size_t Bytes) const {
    call(Write, {Handle, reinterpret_cast<uintptr_t>(More), Bytes});
  }

private:
  enum Operation : uint8_t { Open = 1, Close = 2, Write = 5 };
  enum Mode : uint8_t { Reading = 1, Appending = 9 };

  static uintptr_t call(Operation Does, const uintptr_t (&Arguments)[3]) {
#ifdef __arm__
    register uintptr_t Result __asm__("r0") = Does;
    register const uintptr_t *Given __asm__("r1") = Arguments;
    __asm__ volatile("bkpt 0xab" : "+r"(Result) : "r"(Given) : "memory");
#else
    register uintptr_t Result __asm__("a0") = Does;
    register const uintptr_t *Given __asm__("a1") = Arguments;
    __asm__ volatile(".balign 16\n.option push\n.option norvc\n"
                     "slli zero, zero, 0x1f\nebreak\nsrai zero, zero, 7\n"
                     ".option pop"
                     : "+r"(Result)
                     : "r"(Given)
                     : "memory");
#endif
    return Result;
  }

  template <size_t Bytes>
  static uintptr_t open(const char (&Name)[Bytes], Mode How) {
    return call(Open, {reinterpret_cast<uintptr_t>(Name), How, Bytes - 1});
  }

  uintptr_t Handle;
};

#endif

/// Empties \p Site, so that the next write counts nothing twice.
Tally take(Tally &Site) {
  TallyLock Held(Site);
  Tally Taken = Site;
  Site.Count = Site.Flags = 0;
  Site.SumOfMagnitudes = 0;
  Site.SumOfExponents = 0;
  Site.SumOfSquaredExponents = 0;
  // A signal's handler may find the first value half recorded.
  return Taken.isPossible() ? Taken : Tally{};
}

void writeBlock(const Table &Of) {
  if (Of.Fetch)
    Of.Fetch();
  Output Out;
  Checksum Sum;
  auto Write = [&](const char *Text, size_t Bytes) {
    Out.write(Text, Bytes);
    Sum.add(Text, Bytes);
  };
  Write(Of.Description, Of.DescriptionBytes);
  char Line[TallyLineBytes];
  for (uint32_t Site = 0; Site < Of.Sites; ++Site)
    if (Tally Taken = take(Of.Tallies[Site]); !Taken.isEmpty()) {
      writeTally(Line, Site, Taken);
      Write(Line, TallyLineBytes);
    }
  writeLine(Line, EndTag, {Sum.value()});
  Out.write(Line, EndLineBytes);
}

/// One for each separately built piece. Only constructors and exit handlers
/// change the list.
Table *Tables;

} // namespace

extern "C" void __taffo_profile_start(Table *Own) {
  Own->Next = Tables;
  Tables = Own;
}

extern "C" void __taffo_profile_finish(Table *Own) {
  writeBlock(*Own);
  for (Table **Link = &Tables; *Link; Link = &(*Link)->Next)
    if (*Link == Own) {
      *Link = Own->Next;
      return;
    }
}

void taffo_write_profile(void) {
  for (const Table *Each = Tables; Each; Each = Each->Next)
    writeBlock(*Each);
}
