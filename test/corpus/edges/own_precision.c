// Code that counts on float's own rounding: to round by adding a large number,
// and to find the smallest step that still changes a value.

#include "common.h"

KERNEL static void kernel(float X, float Y) {
  float Whole = (X + 12582912.0F) - 12582912.0F;
  int Halvings = 0;
  float Step = Y;
  while (Y + Step / 2 > Y) {
    Step /= 2;
    ++Halvings;
  }
  printf("%.7g %.7g %d\n", Whole, X - Whole, Halvings);
}

int main(void) {
  for (int Round = 0; Round < 20; ++Round) {
    float X ANN("scalar(range(-100, 100))") = hidden(uniform(-100, 100));
    float Y ANN("scalar(range(1, 2))") = hidden(uniform(1, 2));
    kernel(X, Y);
  }
}
