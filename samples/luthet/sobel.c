// Finds the edges of a batch of small pictures on HERO.

#include "../common/picture.h"
#include "../sobel/edges.h"

enum { Tiles = 9 };

KERNEL void kernel(const real *pictures, real *edges) {
  findEdges(pictures, edges, Tiles);
}

static real pictures[Tiles * BorderedPixels] RANGE(0, 1);
static real edges[Tiles * TilePixels] TARGET(edges);

int main(void) {
  for (int t = 0; t < Tiles; t++)
    for (int i = 0; i < BorderedPixels; i++)
      pictures[t * BorderedPixels + i] =
          (real)shadeAt(i % BorderedSide, i / BorderedSide, BorderedSide,
                        t % 3) /
          255;
  kernel(pictures, edges);
  PRINT(edges);
  return 0;
}
