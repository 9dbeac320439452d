// Faint noise on a large offset, and probabilities multiplied down to 1e-20.

#include "common.h"

KERNEL void kernel(const double *X, const float *P, double *Deviation,
                   float *LogLikelihood) {
  double Mean = 0, Squares = 0;
  float Likelihood ANN("scalar()") = 1;
  for (int I = 0; I < 64; I++)
    Mean += X[I] / 64;
  for (int I = 0; I < 64; I++) {
    Squares += (X[I] - Mean) * (X[I] - Mean);
    Likelihood *= P[I];
  }
  *Deviation = sqrt(Squares / 63);
  *LogLikelihood = logf(Likelihood);
}

int main(void) {
  double X[64] ANN("scalar(range(0, 2000))");
  float P[64] ANN("scalar(range(0, 1))");
  for (int Round = 0; Round < 4; Round++) {
    for (int I = 0; I < 64; I++) {
      X[I] = 1013.25 + uniform(-0.05F, 0.05F);
      P[I] = uniform(0.1F, 1);
    }
    double Deviation ANN("target('deviation') scalar()") = 0;
    float LogLikelihood = 0;
    kernel(X, P, &Deviation, &LogLikelihood);
    printf("%.9g %.9g\n", Deviation * 1000, LogLikelihood);
  }
}
