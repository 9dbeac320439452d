// Forward and inverse kinematics for a batch of poses.

#include "inversek2j.h"

enum { Poses = SIZE(256, 32768) };

KERNEL void kernel(const real *angles, real *recovered) {
  for (int i = 0; i < Poses; i++)
    recoverAngles(angles + 2 * i, recovered + 2 * i);
}

static real angles[2 * Poses] RANGE(0.1, 1.5);
static real recovered[2 * Poses] TARGET(angles);

int main(void) {
  FILL(angles, R(0.1), R(1.5));
  MEASURE(kernel(angles, recovered));
  PRINT(recovered);
  return 0;
}
