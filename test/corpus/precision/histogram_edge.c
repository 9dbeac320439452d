// A histogram index from a value just under the top of its range. Right: never
// bin 10.

#include "../common.h"

static volatile float in;

KERNEL int kernel(float x ANN("scalar(range(0, 100))"),
                  float lo ANN("scalar(range(-100, 100))"),
                  float width ANN("scalar(range(1, 100))")) {
  return (int)((x - lo) / width);
}

int main(void) {
  in = nextafterf(100, 0);
  for (int i = 0; i < 4; i++) {
    printf("%d\n", kernel(in, 0, 10));
    in = nextafterf(in, 0);
  }
}
