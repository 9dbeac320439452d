// A static buffer that each call fills anew, in a function with two callers.
// Nothing of one call reaches the next. Must convert.

#include "common.h"

KERNEL static float kernel(const float *Samples) {
  static float Sums[5] ANN("scalar()");
  memcpy(Sums, Samples, sizeof Sums);
  for (int I = 1; I < 5; ++I)
    Sums[I] += Sums[I - 1];
  float Moment = 0;
  for (int I = 0; I < 5; ++I)
    Moment += Sums[I] * (float)(I - 2);
  return Moment;
}

static float (*Chosen)(const float *) = kernel;

int main(void) {
  static float Samples[5] ANN("scalar(range(-1, 1))");
  for (int Round = 0; Round < 40; ++Round) {
    for (int I = 0; I < 5; ++I)
      Samples[I] = hidden(uniform(-1, 1));
    float First = Chosen(Samples);
    Samples[2] = hidden(0.5F);
    printf("%.7g %.7g\n", First, Chosen(Samples));
  }
}
