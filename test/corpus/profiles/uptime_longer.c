// No annotations; profiled on one legitimate input and run on another. Train:
// 10000. Run: 60000.

#include "../common.h"

KERNEL float kernel(uint32_t ms) {
  float t = ms / 1000.0f;
  return 0.5f + 0.5f * sinf(t * 3.0f);
}

int main(int argc, char **argv) {
  uint32_t end = argc > 1 ? atoi(argv[1]) : 10000;
  for (uint32_t ms = 0; ms < end; ms += 20) {
    float b = kernel(ms);
    if (ms % 5000 == 0)
      printf("%.9g\n", b);
  }
}
