// The largest score is searched from minus infinity, and then computed with.
// Must convert unguarded.

#include "common.h"

enum { Count = 40 };

KERNEL float kernel(const float *Scores, float *Shares) {
  float Largest = -INFINITY, Sum = 0;
  for (int I = 0; I < Count; I++)
    if (Scores[I] > Largest)
      Largest = Scores[I];
  for (int I = 0; I < Count; I++)
    Sum += Shares[I] = expf(Scores[I] - Largest);
  for (int I = 0; I < Count; I++)
    Shares[I] /= Sum;
  return Largest + logf(Sum);
}

/// Here the start wins, as no candidate beats it.
KERNEL float nearest(const float *Scores) {
  float Least = 2e4F;
  for (int I = 0; I < Count; I++)
    Least = fminf(Least, Scores[I] * 1e3F + 2.55e4F);
  return Least;
}

int main(void) {
  static float Scores[Count] ANN("scalar(range(-6, 6))");
  static float Shares[Count] ANN("scalar()");
  for (int N = 0; N < 8; N++) {
    for (int I = 0; I < Count; I++)
      Scores[I] = uniform(N % 2 ? -6 : -5, 6);
    float Total = kernel(Scores, Shares);
    printf("%.9g %.9g %.9g\n", Total, Shares[N], nearest(Scores) / 1e3F);
  }
}
