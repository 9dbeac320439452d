// Tests a batch of pairs of triangles for intersection.

#include "jmeint.h"

enum { Pairs = SIZE(512, 65536) };

KERNEL void kernel(Vector triangles[Pairs][2][3], char *hits) {
  for (int i = 0; i < Pairs; i++)
    hits[i] = (char)intersect(triangles[i][0], triangles[i][1]);
}

static Vector triangles[Pairs][2][3] RANGE(0, 1);
static char hits[Pairs];

int main(void) {
  FILL(triangles, 0, 1);
  MEASURE(kernel(triangles, hits));
  for (int i = 0; i < Pairs; i++)
    puts(hits[i] ? "1" : "0");
  return 0;
}
