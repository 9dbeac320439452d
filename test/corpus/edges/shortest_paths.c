// Distances only shrink, which bounds them without any range: the first ones
// are remainders, and so not negative, and the named copies hide no sum.
//
// Must convert.

#include "common.h"

enum { N = 24 };

KERNEL void kernel(float Way[N][N]) {
  for (int K = 0; K < N; K++)
    for (int I = 0; I < N; I++)
      for (int J = 0; J < N; J++) {
        float There ANN("scalar()") = Way[I][K];
        float Onward ANN("scalar()") = Way[K][J];
        if (Way[I][K] + Way[K][J] < Way[I][J])
          Way[I][J] = There + Onward;
      }
}

int main(void) {
  float Way[N][N] ANN("scalar()");
  for (int I = 0; I < N; I++)
    for (int J = 0; J < N; J++)
      Way[I][J] = (float)((I + 3) * (J + 5) % 37 + 2);
  kernel(Way);
  for (int I = 0; I < N; I++)
    printf("%.9g %.9g\n", Way[I][0], Way[I][N - 1 - I]);
}
