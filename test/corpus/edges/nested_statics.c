// An annotation covers its own member and no other: not in a static struct
// whose first member it is, nor where one pointer walks over a whole struct.
// Must convert.

#include "common.h"

struct Channel {
  float Steady ANN("scalar(range(1000, 65535) final)");
  float Ripple;
};

static struct {
  int Count;
  struct Channel Red, Blue;
} Monitor;

static struct Weights {
  float Small[8] ANN("scalar(range(-1, 1))");
  float Large[8];
} Weights;

static void absorb(struct Channel *Own, float Light) {
  Own->Steady += (Light - Own->Steady) * 0.125F;
  Own->Ripple = 0.5F * Own->Ripple + (Light - Own->Steady) * 1e-3F;
}

KERNEL static void kernel(float Light ANN("scalar(range(2000, 60000))")) {
  absorb(&Monitor.Red, Light);
  absorb(&Monitor.Blue, Light * 0.5F);
}

int main(void) {
  Monitor.Red.Steady = 30000;
  Monitor.Blue.Steady = 20000;
  for (int I = 0; I < 8; ++I) {
    Weights.Small[I] = uniform(-1, 1);
    Weights.Large[I] = uniform(100, 900);
  }
  float *All = (float *)&Weights;
  for (int I = 0; I < 64; ++I) {
    kernel(uniform(2000, 60000));
    All[I % 16] *= 0.9F;
    printf("%.7g %.7g %.7g %.7g\n", Monitor.Red.Steady, Monitor.Blue.Ripple,
           Weights.Small[I % 8], Weights.Large[I % 8]);
  }
}
