// Dijkstra with 1e9 for "no path".

#include "../common.h"

static float w[12][12] ANN("scalar(range(0, 1e9))"),
    d[12] ANN("scalar(range(0, 1e9) final)");

KERNEL void kernel(void) {
  int done[12] = {0};
  for (int i = 0; i < 12; i++)
    d[i] = 1e9f;
  d[0] = 0;
  for (int k = 0; k < 12; k++) {
    int u = -1;
    for (int i = 0; i < 12; i++)
      if (!done[i] && (u < 0 || d[i] < d[u]))
        u = i;
    done[u] = 1;
    for (int i = 0; i < 12; i++)
      if (d[u] + w[u][i] < d[i])
        d[i] = d[u] + w[u][i];
  }
}

int main(void) {
  static volatile float e;
  for (int i = 0; i < 12; i++)
    for (int j = 0; j < 12; j++) {
      e = (i + j) % 3 ? uniform(0.1, 3) : 1e9f;
      w[i][j] = e;
    }
  kernel();
  for (int i = 0; i < 12; i++)
    printf("%.9g\n", d[i]);
}
