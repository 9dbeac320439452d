// Small and large structs passed and returned by value, in each calling
// convention.
//
// Must convert.

#include "common.h"

typedef struct {
  float X, Y;
} Point;
typedef struct {
  float X, Y, Z;
  int Tag;
  double Weight;
} Sample;

KERNEL static Point turn(Point P) {
  return (Point){0.6F * P.X - 0.8F * P.Y, 0.8F * P.X + 0.6F * P.Y};
}

KERNEL static Sample stretch(Sample S) {
  S.X = S.X * 100 + S.Y * S.Z;
  S.Weight *= S.Y + S.Z;
  return S;
}

KERNEL void kernel(const Sample *In, Sample *Out, Point *Turned) {
  for (int I = 0; I < 20; I++) {
    Out[I] = stretch(In[I]);
    float Across = In[I].X * In[I].Z, Along = In[I].Y * 0.5F + Across;
    float Ahead = Along * Along - 0.25F, Aside = Across * Ahead,
          Far = Aside + Along;
    Turned[I] = turn((Point){Far, Ahead});
  }
}

int main(void) {
  Sample In[20] ANN("struct[scalar(range(-1, 1) final), scalar(range(-1, 1)), "
                    "scalar(range(-1, 1)), void, scalar(range(0, 5))]");
  Sample Out[20];
  Point Turned[20];
  for (int I = 0; I < 20; I++)
    In[I] = (Sample){uniform(-1, 1), uniform(-1, 1), uniform(-1, 1), I,
                     uniform(0, 5)};
  kernel(In, Out, Turned);
  for (int I = 0; I < 20; I++)
    printf("%.9g %.9g %d %.9g %.9g\n", Out[I].X, Out[I].Weight, Out[I].Tag,
           Turned[I].X, Turned[I].Y);
}
