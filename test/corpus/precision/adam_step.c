// Adam on small gradients (1e-3, range [-10, 10]).

#include "../common.h"

static volatile float size = 1e-3f;
static float w[8] ANN("scalar(range(-5, 5) final)"),
    m[8] ANN("scalar(range(-10, 10) final)"),
    v[8] ANN("scalar(range(0, 100) final)"), g[8] ANN("scalar(range(-10, 10))");

KERNEL void kernel(void) {
  for (int i = 0; i < 8; i++) {
    m[i] = 0.9f * m[i] + 0.1f * g[i];
    v[i] = 0.999f * v[i] + 0.001f * g[i] * g[i];
    w[i] -= 1e-3f * m[i] / (sqrtf(v[i]) + 1e-8f);
  }
}

int main(void) {
  for (int t = 0; t < 100; t++) {
    for (int i = 0; i < 8; i++)
      g[i] = size * uniform(-0.5, 1);
    kernel();
  }
  for (int i = 0; i < 8; i++)
    printf("%.9g\n", w[i]);
}
