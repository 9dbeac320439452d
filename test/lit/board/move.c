// memmove is right for every overlap, alignment and length.
// RUN: taffo --board cv32e40p -O2 %s -o %t && taffo-run %t | FileCheck %s
// RUN: taffo --board cortex-m0plus -O2 %s -o %t && taffo-run %t | FileCheck %s
// CHECK: 5904 moves, 0 wrong bytes

#include <stdio.h>
#include <string.h>

int main(void) {
  enum { Size = 64 };
  _Alignas(4) static unsigned char Bytes[Size];
  int Moves = 0, Wrong = 0;
  for (int To = 0; To < 12; ++To)
    for (int From = 0; From < 12; ++From)
      for (volatile int Length = 0; Length <= 40; ++Length, ++Moves) {
        for (int I = 0; I < Size; ++I)
          Bytes[I] = (unsigned char)I;
        memmove(Bytes + To, Bytes + From, Length);
        for (int I = 0; I < Size; ++I)
          Wrong += Bytes[I] != (I >= To && I < To + Length ? I - To + From : I);
      }
  printf("%d moves, %d wrong bytes\n", Moves, Wrong);
}
