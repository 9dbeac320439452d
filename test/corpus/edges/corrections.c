// State that is corrected through quotients: an adaptive filter, elimination
// with pivots, and a rate whose divisor is one less an exponential.
// Must convert unguarded.

#include "common.h"

enum { Taps = 16, Size = 6 };

static float Weights[Taps] ANN("scalar(range(-2, 2) final)");
static float Line[Taps] ANN("scalar(range(-1, 1))");
static float Matrix[Size][Size] ANN("scalar(range(-32, 32) final)");

KERNEL float kernel(float Wanted, float Volts, float *Rate) {
  float Error = Wanted, Energy = 1e-4F;
  for (int I = 0; I < Taps; I++) {
    Error -= Weights[I] * Line[I];
    Energy += Line[I] * Line[I];
  }
  float Gain = Error / Energy;
  for (int I = 0; I < Taps; I++)
    Weights[I] += Gain * Line[I];
  for (int Pivot = 0; Pivot < Size; Pivot++)
    for (int Row = Pivot + 1; Row < Size; Row++) {
      float Factor = Matrix[Row][Pivot] / Matrix[Pivot][Pivot];
      for (int Column = Pivot; Column < Size; Column++)
        Matrix[Row][Column] -= Factor * Matrix[Pivot][Column];
    }
  *Rate = 0.1F * Volts / (1 - expf(-Volts / 10)) * expf(-Volts / 20);
  return Error;
}

int main(void) {
  for (int N = 0; N < 200; N++) {
    for (int I = 0; I < Taps; I++)
      Line[I] = uniform(-1, 1);
    for (int Row = 0; Row < Size; Row++)
      for (int Column = 0; Column < Size; Column++)
        Matrix[Row][Column] = uniform(-1, 1) + (Row == Column ? 4.0F : 0.0F);
    float Volts ANN("scalar(range(-60, 90))") =
        N % 20 ? uniform(-60, 90) : uniform(0.05F, 0.1F);
    float Wanted ANN("scalar(range(-2, 2))") = 0.6F * Line[0] - Line[5], Rate;
    float Error = kernel(Wanted, Volts, &Rate);
    printf("%.9g %.9g %.9g %.9g\n", Error, Weights[5],
           Matrix[Size - 1][Size - 1], Rate);
  }
}
