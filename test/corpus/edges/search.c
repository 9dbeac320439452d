// Searches that start from INFINITY and FLT_MAX, and one that finds its maximum
// again with ==.

#include "common.h"

#include <float.h>

KERNEL int kernel(const float *X, float *Least, float *Most) {
  float Lo ANN("scalar(range(-1, 1))") = INFINITY;
  float Hi ANN("scalar()") = -FLT_MAX;
  for (int I = 0; I < 50; I++) {
    Lo = X[I] < Lo ? X[I] : Lo;
    Hi = fmaxf(Hi, X[I]);
  }
  *Least = Lo;
  *Most = Hi;
  for (int I = 0; I < 50; I++)
    if (X[I] == Hi)
      return I;
  return -1;
}

int main(void) {
  float X[50] ANN("scalar(range(-1, 1))");
  for (int Round = 0; Round < 8; Round++) {
    for (int I = 0; I < 50; I++)
      X[I] = uniform(-1, 1) * 0.3F;
    float Least = 0, Most = 0;
    int At = kernel(X, &Least, &Most);
    printf("%d %.9g %.9g\n", At, Least, Most);
  }
}
