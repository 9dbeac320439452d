// A mean that is summed and then divided in its own place is judged by its
// final size, and a slow filter written with a division does not drift.

#include "common.h"

enum { Rows = 3000 };

static float Data[Rows][2] ANN("scalar(range(0, 4))");

KERNEL static void kernel(int Columns, float *Mean, float *Variance) {
  for (int I = 0; I < Rows; ++I)
    for (int J = 0; J < Columns; ++J)
      Mean[J] += Data[I][J];
  for (int J = 0; J < Columns; ++J)
    Mean[J] /= Rows;
  for (int I = 0; I < Rows; ++I)
    for (int J = 0; J < Columns; ++J)
      Variance[J] += (Data[I][J] - Mean[J]) * (Data[I][J] - Mean[J]) / Rows;
}

int main(void) {
  for (int I = 0; I < Rows; ++I) {
    Data[I][0] = uniform(0, 4);
    Data[I][1] = uniform(1, 2);
  }
  int Columns ANN("scalar(range(1, 2))") = (int)hidden(2);
  float *Mean = calloc(Columns, sizeof *Mean);
  float *Variance = calloc(Columns, sizeof *Variance);
  kernel(Columns, Mean, Variance);

  float Energy ANN("scalar(range(0, 1) final)") = 0;
  for (int I = 0; I < Rows; ++I) {
    float Swing ANN("scalar(range(-1, 1))") = uniform(-0.02F, 0.02F);
    Energy += (Swing * Swing - Energy) / 400;
  }
  printf("%.7g %.7g %.7g %.7g %.7g\n", Mean[0], Mean[1], Variance[0],
         Variance[1], sqrtf(Energy));
  free(Mean);
  free(Variance);
}
