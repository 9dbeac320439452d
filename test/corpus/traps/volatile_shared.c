/* A volatile float written by a signal handler, standing in for an interrupt.
 * Tests a writer that no call in the program reaches, and re-reading each time.
 */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 29509u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}
static volatile float latest ANN("scalar(range(-50, 50))");

static void on_sample(int sig) {
  (void)sig;
  latest = uniform(-50, 50);
}

__attribute__((noinline)) float kernel(void) {
  float before ANN("scalar()") = latest;
  signal(SIGINT, on_sample);
  raise(SIGINT);
  return 0.25f * before + 0.75f * latest;
}

int main(void) {
  for (int i = 0; i < 12; i++) {
    float blend ANN("target('blend') scalar()") = kernel();
    printf("%.9g\n", blend);
  }
  return 0;
}
