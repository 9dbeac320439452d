// The shortest paths between all pairs of nodes.

#include "../common/sample.h"

enum { N = SIZE(60, 500) };

KERNEL void kernel(real path[N][N]) {
  for (int k = 0; k < N; k++)
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) {
        real through = path[i][k] + path[k][j];
        path[i][j] = path[i][j] < through ? path[i][j] : through;
      }
}

static real path[N][N] TARGET_FINAL(path, 0, 100);

int main(void) {
  FILL(path, 1, 100);
  MEASURE(kernel(path));
  PRINT(path);
  return 0;
}
