// With an FPU, 16 bits pay where the cores wait for their data.
// RUN: %twins --error 1e-3 --ratio dmaBytes=0.5 --ratio cycles=0.75 -- \
// RUN:   --board hero --set fpu=hard --set maxBits=16 -O2 %s

#include "Inputs/inputs.h"
#include <hero-target.h>

enum { Count = 16384, Tile = 4096 };

static float x[Count] RANGE(-1, 1), y[Count] RANGE(-1, 1), z[Count];

int main(void) {
  FILL(x, Count, fraction);
  FILL(y, Count, fraction);
#pragma omp target map(to : x, y) map(from : z)
  {
    float *a = hero_l1malloc(Tile * sizeof(float));
    float *b = hero_l1malloc(Tile * sizeof(float));
    float *c = hero_l1malloc(Tile * sizeof(float));
    for (int at = 0; at < Count; at += Tile) {
      hero_memcpy_host2dev(a, x + at, Tile * sizeof(float));
      hero_memcpy_host2dev(b, y + at, Tile * sizeof(float));
#pragma omp parallel for
      for (int i = 0; i < Tile; i++)
        c[i] = a[i] * b[i] + a[i];
      hero_memcpy_dev2host(z + at, c, Tile * sizeof(float));
    }
  }
  for (int i = 0; i < Count; i += 37)
    printf("%.9g\n", z[i]);
}
