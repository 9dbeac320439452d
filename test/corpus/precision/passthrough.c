// A double that is only stored and read back, while another use computes with
// it. Right: the stored value keeps its digits.

#include "../common.h"

static volatile double in;
static double lat[32] ANN("scalar(range(-90, 90))");

KERNEL double kernel(void) {
  double s = 0;
  for (int k = 0; k < 20; k++)
    for (int i = 0; i < 32; i++)
      s += lat[i] * (k + 1);
  return s / 6720;
}

int main(void) {
  int changed = 0;
  double keep[32];
  volatile double *k = keep;
  for (int i = 0; i < 32; i++) {
    in = 47 + uniform(0, 1);
    k[i] = in;
    lat[i] = in;
  }
  printf("%.17g 0\n", kernel());
  for (int i = 0; i < 32; i++) {
    char a[32], b[32];
    snprintf(a, 32, "%.7f", lat[i]);
    snprintf(b, 32, "%.7f", k[i]);
    changed += strcmp(a, b) != 0;
  }
  printf("%d\n", changed);
}
