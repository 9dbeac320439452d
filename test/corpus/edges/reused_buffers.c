// Static buffers that each frame clears, overwrites or scales in place are
// bounded however many frames there are. One that is only partly overwritten
// keeps what it held. Must convert.

#include "common.h"

enum { Size = 48 };

static float Frame[Size] ANN("scalar(range(-1, 1))");
static float Scratch[Size];
static float Bins[4];
static float Line[Size];
static float Partly[Size];

KERNEL static void kernel(int Round) {
  for (int I = 0; I < Size; ++I)
    Scratch[I] = Frame[I] * 3 + 1;
  for (int I = 0; I < Size; ++I)
    Scratch[I] = Scratch[I] * Scratch[I];
  memset(Bins, 0, sizeof Bins);
  for (int I = 0; I < Size; ++I)
    Bins[(I + Round) & 3] += Scratch[I] * 0.5F;

  memmove(Line + 1, Line, sizeof Line - sizeof *Line);
  Line[0] = Bins[1];

  for (int I = 0; I < Size - 1; ++I)
    Partly[I] = Frame[I];
  Bins[3] = Partly[(Round | 1) % Size] * 0.25F;
  Partly[Size - 1] = Line[Size - 1];
}

int main(void) {
  int Rounds = (int)hidden(100);
  for (int Round = 0; Round < Rounds; ++Round) {
    for (int I = 0; I < Size; ++I)
      Frame[I] = uniform(-1, 1);
    kernel(Round);
    printf("%.7g %.7g %.7g %.7g\n", Bins[0], Bins[3], Line[20], Scratch[5]);
  }
}
