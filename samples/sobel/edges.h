// Sobel on HERO. Asynchronous DMA moves only contiguous bytes, so the host cuts
// the picture into tiles that each carry a border of one pixel.

#ifndef SAMPLES_SOBEL_EDGES_H
#define SAMPLES_SOBEL_EDGES_H

#include "../axbench/sobel.h"
#include "../common/stream.h"

enum {
  TileSide = 64,
  TilePixels = TileSide * TileSide,
  BorderedSide = TileSide + 2,
  BorderedPixels = BorderedSide * BorderedSide
};

static void findEdges(const real *bordered, real *edges, int tiles) {
#pragma omp target device(BIGPULP_MEMCPY)                                      \
    map(to : bordered[0 : tiles * BorderedPixels])                             \
    map(from : edges[0 : tiles * TilePixels])
  {
    Reader reader;
    Writer writer;
    openReader(&reader, bordered, BorderedPixels * sizeof(real),
               BorderedPixels * sizeof(real), tiles);
    openWriter(&writer, edges, TilePixels * sizeof(real));
    for (int tile = 0; tile < tiles; tile++) {
      const real *in = readTile(&reader);
      real *out = writer.current;
#pragma omp parallel for firstprivate(in, out)
      for (int y = 0; y < TileSide; y++)
        for (int x = 0; x < TileSide; x++)
          out[y * TileSide + x] =
              edgeStrength(in + y * BorderedSide + x, BorderedSide);
      writeTile(&writer);
    }
    closeWriter(&writer);
    closeReader(&reader);
  }
}

#endif // SAMPLES_SOBEL_EDGES_H
