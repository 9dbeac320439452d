// What a program chose double for: the jitter of time stamps, a variance taken
// in one pass, and the phase of a tone after half an hour.

#include "common.h"

enum { Count = 50 };

static double jitter(const double *Times) {
  double Period = (Times[Count - 1] - Times[0]) / (Count - 1), Squares = 0;
  for (int I = 1; I < Count; ++I) {
    double Late = Times[I] - Times[I - 1] - Period;
    Squares += Late * Late;
  }
  return sqrt(Squares / (Count - 1));
}

static double variance(const double *X) {
  double Sum = 0, Squares = 0;
  for (int I = 0; I < Count; ++I) {
    Sum += X[I];
    Squares += X[I] * X[I];
  }
  return (Squares - Sum * Sum / Count) / (Count - 1);
}

KERNEL static void kernel(const double *Times, const double *Pressures,
                          double Pitch) {
  static double Elapsed ANN("scalar(range(0, 3600) final)") = 1800;
  Elapsed += 1.0 / 48000;
  printf("%.7g %.7g %.7g\n", jitter(Times) * 1e5, variance(Pressures),
         sin(2 * M_PI * Pitch * Elapsed));
}

int main(void) {
  static double Times[Count] ANN("scalar(range(0, 86400))");
  static double Pressures[Count] ANN("scalar(range(0, 120000))");
  for (int Round = 0; Round < 6; ++Round) {
    double Start = hidden(uniform(1000, 80000));
    double Level = hidden(uniform(9e4F, 1.1e5F));
    for (int I = 0; I < Count; ++I) {
      Times[I] = Start + I * 0.001 + uniform(0, 5e-5F);
      Pressures[I] = Level + uniform(-2, 2);
    }
    double Pitch ANN("scalar(range(20, 20000))") = hidden(uniform(4000, 5000));
    kernel(Times, Pressures, Pitch);
  }
}
