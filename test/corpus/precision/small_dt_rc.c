// RC charge by Euler with a run-time dt of 1 us (range up to 0.1 s).

#include "../common.h"

static volatile float step = 1e-6f;
static float v ANN("scalar(range(0, 400) final)");

KERNEL void kernel(float vin ANN("scalar(range(0, 400))"),
                   float dt ANN("scalar(range(0, 0.1))"),
                   float tau ANN("scalar(range(0.1, 10))")) {
  v += (vin - v) * dt / tau;
}

int main(void) {
  for (int i = 1; i <= 50000; i++) {
    kernel(uniform(3.2, 3.4), step, uniform(4, 5));
    if (i % 10000 == 0)
      printf("%.9g\n", v);
  }
}
