// OpenMP's sections, critical, atomic, dynamic schedules and captures by value.
//
// Host only.
//
// Must convert.

#include "common.h"

KERNEL void kernel(const float *X, float Scale, float *Out) {
  float Locked ANN("scalar()") = 0, Atomic ANN("scalar()") = 0,
               Most ANN("scalar()") = 0;
  double Sum ANN("scalar()") = 0;
#pragma omp parallel num_threads(3) firstprivate(Scale)
  {
#pragma omp for schedule(dynamic, 7) reduction(+ : Sum)
    for (int I = 0; I < 200; I++) {
      float Scaled = Scale * X[I];
      Sum += Scaled;
#pragma omp atomic
      Atomic += Scaled * X[I];
#pragma omp critical
      Most = fmaxf(Most, Scaled);
    }
#pragma omp critical
    Locked += Scale;
#pragma omp sections
    {
#pragma omp section
      Out[0] = X[0] * X[1];
#pragma omp section
      Out[1] = X[2] - X[3];
    }
  }
  Out[2] = Locked;
  Out[3] = Atomic;
  Out[4] = Most;
  Out[5] = (float)Sum;
}

int main(void) {
  float X[200] ANN("scalar(range(0, 1))"), Out[6];
  for (int I = 0; I < 200; I++)
    X[I] = uniform(0, 1);
  kernel(X, uniform(1, 2), Out);
  for (int I = 0; I < 6; I++)
    printf("%.9g ", Out[I]);
  puts("");
}
