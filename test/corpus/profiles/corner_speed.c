// The speed allowed at a corner of a path divides by 1 - sin(angle / 2), and is
// then capped by the feed rate. It is profiled on one path and run on a
// smoother one, where the cap hides the quotient. Run: 1.

#include "../common.h"

KERNEL float kernel(float cosine ANN("scalar(range(-1, 1))"),
                    float feed ANN("scalar(range(1, 100))")) {
  if (cosine > 0.99999f)
    return feed;
  float half = sqrtf(0.5f + 0.5f * cosine);
  float squared = 4.0f * half / (1 - half);
  return squared < feed * feed ? sqrtf(squared) : feed;
}

int main(int argc, char **argv) {
  static volatile int milliradians[2] = {150, 20};
  float least = milliradians[argc > 1] / 1000.f;
  for (int i = 0; i < 100; i++)
    printf("%.9g\n", kernel(cosf(least + (i ? readAdc() & 1023 : 0) / 1024.f),
                            20 + i % 7));
}
