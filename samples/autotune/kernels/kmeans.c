#define CLUSTERS 100
#include "../../axbench/kmeans.h"

void kmeans(const real *pixels RANGE(0, 1), int count RANGE(1, 65536),
            real *centres TARGET_FINAL(centres, 0, 1),
            int clusters RANGE(1, 100), char *labels) {
  for (int round = 0; round < Rounds; round++) {
    for (int i = 0; i < count; i++)
      labels[i] =
          (char)nearestAmong(pixels + 3 * i, (Colour *)centres, clusters);
    moveCentres((Colour *)pixels, labels, count, (Colour *)centres);
  }
}
