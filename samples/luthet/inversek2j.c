// Forward and inverse kinematics for a batch of poses, on HERO.

#include "../axbench/inversek2j.h"
#include "../common/stream.h"

enum { Poses = 512, Tile = 2 * Poses, Tiles = 8, Count = Tiles * Tile };

KERNEL void kernel(const real *angles, real *recovered) {
#pragma omp target map(to : angles[0 : Count]) map(from : recovered[0 : Count])
  {
    Reader reader;
    Writer writer;
    openReader(&reader, angles, Tile * sizeof(real), Tile * sizeof(real),
               Tiles);
    openWriter(&writer, recovered, Tile * sizeof(real));
    for (int t = 0; t < Tiles; t++) {
      const real *in = readTile(&reader);
      real *out = writer.current;
#pragma omp parallel for firstprivate(in, out)
      for (int i = 0; i < Poses; i++)
        recoverAngles(in + 2 * i, out + 2 * i);
      writeTile(&writer);
    }
    closeWriter(&writer);
    closeReader(&reader);
  }
}

static real angles[Count] RANGE(0.1, 1.5);
static real recovered[Count] TARGET(angles);

int main(void) {
  FILL(angles, R(0.1), R(1.5));
  kernel(angles, recovered);
  PRINT(recovered);
  return 0;
}
