// Autocorrelation and Levinson-Durbin on speech at -50 dBFS.

#include "../common.h"

static volatile float level = 3e-3f;
static float x[160] ANN("scalar(range(-1, 1))"),
    a[5] ANN("scalar(range(-8, 8) final)");

KERNEL void kernel(void) {
  float r[5];
  for (int k = 0; k < 5; k++) {
    r[k] = 0;
    for (int i = k; i < 160; i++)
      r[k] += x[i] * x[i - k];
  }
  float e = r[0] + 1e-12f, t[5];
  for (int i = 1; i < 5; i++) {
    float s = r[i];
    for (int j = 1; j < i; j++)
      s -= a[j] * r[i - j];
    float k ANN("scalar(range(-1, 1))") = s / e;
    for (int j = 1; j < i; j++)
      t[j] = a[j] - k * a[i - j];
    for (int j = 1; j < i; j++)
      a[j] = t[j];
    a[i] = k;
    e *= 1 - k * k;
  }
}

int main(void) {
  for (int i = 0; i < 160; i++)
    x[i] = level * (0.6 * sin(0.3 * i) + uniform(-0.1, 0.1));
  kernel();
  for (int i = 1; i < 5; i++)
    printf("%.9g\n", a[i]);
}
