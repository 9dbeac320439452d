// Built by GCC, as the rest of a firmware's libraries would be.

#include "console.h"

#include <cstdio>

/// The C library's output, to the first UART.
extern "C" int _write(int, const char *Bytes, int Count) {
  auto *Uart = reinterpret_cast<volatile std::uint32_t *>(0x40004000);
  enum { Data, State, Control };
  Uart[Control] = 1;
  for (int I = 0; I < Count; ++I) {
    while (Uart[State] & 1) {
    }
    Uart[Data] = static_cast<unsigned char>(Bytes[I]);
  }
  return Count;
}

void printLine(std::int32_t Number) {
  char Text[16];
  _write(1, Text,
         std::snprintf(Text, sizeof Text, "%ld\n", static_cast<long>(Number)));
}
