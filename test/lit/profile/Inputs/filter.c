// No annotations. The argument is the signal's amplitude.

#include <stdio.h>
#include <stdlib.h>

enum { Count = 64 };
static float samples[Count];

__attribute__((noinline)) static float smooth(void) {
  float state = 0, energy = 0;
  for (int pass = 0; pass < 8; pass++)
    for (int i = 0; i < Count; i++) {
      state = 0.75f * state + 0.25f * samples[i];
      energy += state * state;
    }
  return energy;
}

__attribute__((noinline)) static float weigh(void) {
  float total = 0;
  for (int i = 0; i < Count; i++)
    total += samples[i] * (i % 7 + 0.5f);
  return total;
}

int main(int argc, char **argv) {
  float amplitude = strtof(argv[1], NULL);
  for (int i = 0; i < Count; i++)
    samples[i] = amplitude * ((i * 37 % 64 - 24) / 39.0f);
  printf("%.9g\n", smooth());
  printf("%.9g\n", weigh());
  if (argc > 2) {
    float extra = strtof(argv[2], NULL);
    for (int i = 0; i < Count; i++)
      extra = extra * 1.5f + samples[i];
    printf("%.9g\n", extra);
  }
  return 0;
}
