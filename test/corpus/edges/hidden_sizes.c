// Values that are far smaller than their ranges and constants suggest: costs
// beside a stand-in for infinity, a polynomial's last coefficients, a product
// of probabilities, and deviations from a running mean.

#include "common.h"

enum { Length = 24, States = 4 };

static float Costs[Length + 1][Length + 1];
static const double Thermocouple[] = {
    0,          2.5e-2,    7.86e-8,    -2.503e-10, 8.315e-14,
    -1.228e-17, 9.804e-22, -4.413e-26, 1.0577e-30, -1.0528e-35};
static float Chances[States][States] ANN("scalar(range(0, 1))");

static float warp(const float *A, const float *B) {
  for (int I = 0; I <= Length; ++I)
    for (int J = 0; J <= Length; ++J)
      Costs[I][J] = 1e9F;
  Costs[0][0] = 0;
  for (int I = 1; I <= Length; ++I)
    for (int J = 1; J <= Length; ++J)
      Costs[I][J] =
          fabsf(A[I - 1] - B[J - 1]) +
          fminf(Costs[I - 1][J - 1], fminf(Costs[I - 1][J], Costs[I][J - 1]));
  return Costs[Length][Length];
}

static double degrees(double Microvolts ANN("scalar(range(0, 20000))"),
                      int Terms ANN("scalar(range(1, 10))")) {
  double Sum ANN("scalar(range(-600, 600) final)") = 0;
  for (int I = Terms - 1; I >= 0; --I)
    Sum = Sum * Microvolts + Thermocouple[I];
  return Sum;
}

static float posterior(void) {
  float Now[States] ANN("scalar(range(0, 1) final)") = {1, 0, 0, 0};
  for (int Step = 0; Step < 40; ++Step) {
    float Next[States] = {0};
    for (int To = 0; To < States; ++To)
      for (int From = 0; From < States; ++From)
        Next[To] += Now[From] * Chances[From][To];
    memcpy(Now, Next, sizeof Now);
  }
  return Now[1] / (Now[0] + Now[1] + Now[2] + Now[3]);
}

static float deviation(void) {
  static float Mean ANN("scalar(range(0, 1100) final)");
  static float Squares ANN("scalar(range(0, 1e6) final)");
  static unsigned Count;
  for (int I = 0; I < 100; ++I) {
    float Pressure ANN("scalar(range(900, 1100))") = uniform(1008, 1018);
    float Before = Pressure - Mean;
    Mean += Before / (float)++Count;
    Squares += Before * (Pressure - Mean);
  }
  return sqrtf(Squares / (float)Count);
}

KERNEL static void kernel(void) {
  float A[Length] ANN("scalar(range(-2, 2))");
  float B[Length] ANN("scalar(range(-2, 2))");
  for (int I = 0; I < Length; ++I) {
    A[I] = uniform(-2, 2);
    B[I] = uniform(-2, 2);
  }
  for (int I = 0; I < States * States; ++I)
    Chances[I / States][I % States] = uniform(0.04F, 0.14F);
  double Heat = degrees(uniform(0, 20000), (int)hidden(10));
  printf("%.7g %.7g %.7g %.7g\n", warp(A, B), Heat, posterior(), deviation());
}

int main(void) {
  for (int Round = 0; Round < 6; ++Round)
    kernel();
}
