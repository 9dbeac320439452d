// One helper on values near 1e15 and near 1e-12 gets a version for each.
//
// Must convert unguarded.

#include "common.h"

KERNEL static void blend(const double *In, double *Out) {
  for (int I = 0; I < 15; I++)
    Out[I] = 0.25 * In[I] + 0.75 * In[I + 1];
}

KERNEL void kernel(const double *Huge, const double *Tiny, double *A,
                   double *B) {
  blend(Huge, A);
  blend(Tiny, B);
}

int main(void) {
  double Huge[16] ANN("scalar(range(-1e15, 1e15))"), A[15];
  double Tiny[16] ANN("scalar(range(-1e-12, 1e-12))"), B[15];
  for (int I = 0; I < 16; I++) {
    Huge[I] = 1e15 * uniform(-1, 1);
    Tiny[I] = 1e-12 * uniform(-1, 1);
  }
  kernel(Huge, Tiny, A, B);
  for (int I = 0; I < 15; I++)
    printf("%.9g %.9g\n", A[I] * 1e-15, B[I] * 1e12);
}
