/* Text protocol: sscanf writes straight into annotated variables and snprintf
 * formats the result. Tests variadic library calls that take their addresses.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 22101u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}

__attribute__((noinline)) float kernel(float volts, const float *cal) {
  return volts * cal[0] + cal[1];
}

int main(void) {
  char line[64];
  float volts ANN("scalar(range(0, 5))");
  float cal[2] ANN("scalar(range(-10, 10))");
  if (sscanf("7.25,-3.5", "%f,%f", &cal[0], &cal[1]) != 2)
    return 1;
  for (int i = 0; i < 8; i++) {
    snprintf(line, sizeof line, "V=%.6f", uniform(0, 5));
    if (sscanf(line, "V=%f", &volts) != 1)
      return 1;
    float bar ANN("target('bar') scalar()") = kernel(volts, cal);
    snprintf(line, sizeof line, "%.6f", bar);
    printf("%.9g\n", strtod(line, NULL));
  }
  return 0;
}
