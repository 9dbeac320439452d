// Segments a picture by colour.

#include "kmeans.h"

enum { Side = SIZE(32, 256), Pixels = Side * Side };

KERNEL void kernel(Colour *pixels, Colour *centres, char *labels) {
  for (int round = 0; round < Rounds; round++) {
    for (int i = 0; i < Pixels; i++)
      labels[i] = (char)nearestCentre(pixels[i], centres);
    moveCentres(pixels, labels, Pixels, centres);
  }
}

static Colour pixels[Pixels] RANGE(0, 1);
static Colour centres[Clusters] FINAL(0, 1);
static Colour painted[Pixels] TARGET(picture);
static char labels[Pixels];

int main(void) {
  makeProblem(pixels, Side, centres);
  MEASURE(kernel(pixels, centres, labels));
  paint(painted, labels, Pixels, centres);
  PRINT(painted);
  return 0;
}
