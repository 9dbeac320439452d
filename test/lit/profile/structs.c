// Each board passes and returns structs in its own way. A profile from the host
// still matches all of the code.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: taffo -O2 %s --profile-generate -o learn && ./learn 3
// DEFINE: %{tune} = taffo -O2 %s --profile-use taffo.profile -Werror -o tuned \
// DEFINE:   --report report.txt --board
// RUN: %{tune} cortex-m4f && FileCheck %s < report.txt
// RUN: %{tune} cortex-m3 && FileCheck %s < report.txt
// RUN: %{tune} cv32e40p && FileCheck %s < report.txt
// RUN: grep "'total' in main: s" report.txt
// RUN: %compare 0 1e-5 ./learn 5 --versus taffo-run tuned 5
// CHECK: Profile coverage: [[ALL:[0-9]+]] of [[ALL]] operations

#include <stdio.h>
#include <stdlib.h>

typedef struct {
  float x, y;
} Point;

typedef struct {
  float x, y, z;
} Vector;

static Vector lift(Point p) { return (Vector){p.x, -p.y, 1.5f}; }

static Vector cross(Vector a, Vector b) {
  Vector c = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, 2};
  c.z += a.x * b.y - a.y * b.x;
  return c;
}

static Point flatten(Vector v, Point offset) {
  offset.x += v.x;
  offset.y += v.y * v.z;
  return offset;
}

int main(int argc, char **argv) {
  float size = strtof(argv[1], NULL), total = 0;
  for (int i = 0; i < 100; i++) {
    Point p = {size, 0.01f * i}, q = {0.02f * i, size};
    total += flatten(cross(lift(p), lift(q)), p).y * 0.5f + lift(q).x;
  }
  printf("%.9g\n", total);
}
