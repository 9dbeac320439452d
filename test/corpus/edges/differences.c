// Small differences of large results, for which a program chose double:
// derivatives, a baseline between two places, and the time between two ticks.

#include "common.h"

static double wave(double X) { return sin(X) * exp(-0.3 * X); }

KERNEL static void place(double Latitude ANN("scalar(range(-90, 90))"),
                         double *Metres) {
  Metres[0] = 6378137 * cos(Latitude * M_PI / 180);
  Metres[1] = 6356752 * sin(Latitude * M_PI / 180);
}

static volatile uint32_t Ticks = 4000000000U;
static volatile double Home = 45.4781;

KERNEL static void kernel(double X ANN("scalar(range(0, 5))"), double *Before) {
  double Slope = (wave(X + 1e-5) - wave(X - 1e-5)) / 2e-5;
  double Bend = (wave(X + 1e-3) - 2 * wave(X) + wave(X - 1e-3)) / 1e-6;
  double Base[2], Rover[2];
  place(Home, Base);
  place(Home + X * 2e-5, Rover);
  double Now ANN("scalar(range(0, 4295))") = Ticks * 1e-6;
  printf("%.7g %.7g %.7g %.7g %.7g\n", Slope, Bend, Rover[0] - Base[0],
         Rover[1] - Base[1], 1e-3 / (Now - *Before));
  *Before = Now;
}

int main(void) {
  double Before = 3999.999;
  for (int Round = 0; Round < 20; ++Round) {
    Ticks += 1000 + Round;
    kernel(uniform(0, 5), &Before);
  }
}
