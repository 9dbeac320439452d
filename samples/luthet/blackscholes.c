// Prices a batch of options on HERO.

#include "../axbench/blackscholes.h"
#include "../common/stream.h"

enum { Tiles = 8, Tile = 512, Count = Tiles * Tile };

KERNEL void kernel(const Option *options, real *prices) {
#pragma omp target map(to : options[0 : Count]) map(from : prices[0 : Count])
  {
    Reader reader;
    Writer writer;
    openReader(&reader, options, Tile * sizeof(Option), Tile * sizeof(Option),
               Tiles);
    openWriter(&writer, prices, Tile * sizeof(real));
    for (int t = 0; t < Tiles; t++) {
      const Option *in = readTile(&reader);
      real *out = writer.current;
#pragma omp parallel for firstprivate(in, out)
      for (int i = 0; i < Tile; i++)
        out[i] = priceOf(&in[i]);
      writeTile(&writer);
    }
    closeWriter(&writer);
    closeReader(&reader);
  }
}

static Option options[Count] OPTION_RANGES;
static real prices[Count] TARGET(price);

int main(void) {
  makeOptions(options, Count);
  kernel(options, prices);
  PRINT(prices);
  return 0;
}
