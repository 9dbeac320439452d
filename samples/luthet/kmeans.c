// Segments a picture by colour. HERO's accelerator finds each pixel's nearest
// centre, and the host moves the centres.

#include "../axbench/kmeans.h"
#include "../common/stream.h"

enum { Side = 64, Pixels = Side * Side, Tile = 512, Tiles = Pixels / Tile };

static void label(Colour *pixels, Colour *centres, char *labels) {
#pragma omp target map(to : pixels[0 : Pixels], centres[0 : Clusters])         \
    map(from : labels[0 : Pixels])
  {
    Colour *localCentres = copyToL1(centres, Clusters * sizeof(Colour));
    Reader reader;
    Writer writer;
    openReader(&reader, pixels, Tile * sizeof(Colour), Tile * sizeof(Colour),
               Tiles);
    openWriter(&writer, labels, Tile);
    for (int t = 0; t < Tiles; t++) {
      Colour *in = readTile(&reader);
      char *out = writer.current;
#pragma omp parallel for firstprivate(in, out, localCentres)
      for (int i = 0; i < Tile; i++)
        out[i] = (char)nearestCentre(in[i], localCentres);
      writeTile(&writer);
    }
    closeWriter(&writer);
    closeReader(&reader);
    hero_l1free(localCentres);
  }
}

KERNEL void kernel(Colour *pixels, Colour *centres, char *labels) {
#pragma omp target data map(to : pixels[0 : Pixels])
  for (int round = 0; round < Rounds; round++) {
    label(pixels, centres, labels);
    moveCentres(pixels, labels, Pixels, centres);
  }
}

static Colour pixels[Pixels] RANGE(0, 1);
static Colour centres[Clusters] FINAL(0, 1);
static Colour painted[Pixels] TARGET(picture);
static char labels[Pixels];

int main(void) {
  makeProblem(pixels, Side, centres);
  kernel(pixels, centres, labels);
  paint(painted, labels, Pixels, centres);
  PRINT(painted);
  return 0;
}
