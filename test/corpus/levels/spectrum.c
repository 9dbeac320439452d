// A transform of 256 points in place, and its power in each bin. The argument
// is the level of the signal, whose annotation the last run breaks. Train: 0.5.
// Run: 0.9. Run: 0.002. Run: 0.000003. Run: 700.

#include "../common.h"

enum { N = 256 };
static float samples[N] ANN("scalar(range(-1, 1))"), re[N], im[N],
    cosine[N / 2], sine[N / 2], power[N / 2];

KERNEL void kernel(void) {
  for (int i = 0, j = 0; i < N; i++) {
    re[j] = samples[i], im[j] = 0;
    int bit = N / 2;
    for (; j & bit; bit /= 2)
      j ^= bit;
    j |= bit;
  }
  for (int half = 1; half < N; half *= 2)
    for (int start = 0; start < N; start += 2 * half)
      for (int k = 0; k < half; k++) {
        int a = start + k, b = a + half, t = k * (N / 2 / half);
        float x = re[b] * cosine[t] + im[b] * sine[t],
              y = im[b] * cosine[t] - re[b] * sine[t];
        re[b] = re[a] - x, im[b] = im[a] - y;
        re[a] += x, im[a] += y;
      }
  for (int i = 0; i < N / 2; i++)
    power[i] = re[i] * re[i] + im[i] * im[i];
}

int main(int argc, char **argv) {
  float level = atof(argv[1]);
  for (int i = 0; i < N / 2; i++)
    cosine[i] = cosf(6.2831853f * i / N), sine[i] = sinf(6.2831853f * i / N);
  for (int frame = 0; frame < 8; frame++) {
    for (int i = 0; i < N; i++)
      samples[i] = level * (0.2f * sinf(0.4f * i + frame) + 0.8f * noise());
    kernel();
    for (int i = 0; i < N / 2; i += 8)
      printf("%.9g\n", power[i]);
  }
}
