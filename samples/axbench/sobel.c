// Turns a colour picture grey and finds its edges.

#include "sobel.h"
#include "../common/picture.h"

enum { Side = SIZE(48, 512), Inner = Side - 2 };

KERNEL void kernel(real colour[Side * Side][3], real *grey, real *edges) {
  for (int i = 0; i < Side * Side; i++)
    grey[i] = R(0.30) * colour[i][0] + R(0.59) * colour[i][1] +
              R(0.11) * colour[i][2];
  for (int y = 0; y < Inner; y++)
    for (int x = 0; x < Inner; x++)
      edges[y * Inner + x] = edgeStrength(grey + y * Side + x, Side);
}

static real colour[Side * Side][3] RANGE(0, 1);
static real grey[Side * Side];
static real edges[Inner * Inner] TARGET(edges);

int main(void) {
  paintPicture(colour, Side);
  MEASURE(kernel(colour, grey, edges));
  PRINT(edges);
  return 0;
}
