// The spectra of a batch of signals on HERO, one signal to a core.

#include "../axbench/fft.h"
#include "../common/stream.h"

enum {
  Points = 128,
  Signals = 8,
  Tile = Signals * 2 * Points,
  Tiles = 4,
  Count = Tiles * Tile
};

KERNEL void kernel(const real *samples, real *spectra) {
#pragma omp target map(to : samples[0 : Count]) map(from : spectra[0 : Count])
  {
    Reader reader;
    Writer writer;
    openReader(&reader, samples, Tile * sizeof(real), Tile * sizeof(real),
               Tiles);
    openWriter(&writer, spectra, Tile * sizeof(real));
    for (int t = 0; t < Tiles; t++) {
      const real *in = readTile(&reader);
      real *out FINAL(-80, 80) = writer.current;
#pragma omp parallel for firstprivate(in, out)
      for (int i = 0; i < Signals; i++)
        transform(in + i * 2 * Points, out + i * 2 * Points, Points);
      writeTile(&writer);
    }
    closeWriter(&writer);
    closeReader(&reader);
  }
}

static real samples[Count] RANGE(-1, 1);
static real spectra[Count] TARGET_FINAL(spectra, -80, 80);

int main(void) {
  FILL(samples, -1, 1);
  kernel(samples, spectra);
  PRINT(spectra);
  return 0;
}
