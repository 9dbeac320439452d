/* 8x8 forward DCT of 8-bit image tiles, rows then columns, with a frequency
 * weighting. Tests byte-to-float conversion, a strided one-dimensional routine
 * used for both passes and a const table of double literals.
 * One block. Must convert. */
#include <stdint.h>
#include <stdio.h>

#define ANN(s) __attribute__((annotate(s)))

static volatile uint32_t seed = 68939u;
static uint32_t rng;

static float uniform(float lo, float hi) {
  rng = rng * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(rng >> 8) / 16777216.0f);
}

/* cos(k * pi / 16) for the first quadrant */
static const double quadrant[9] = {1.0,         0.980785280, 0.923879533,
                                   0.831469612, 0.707106781, 0.555570233,
                                   0.382683432, 0.195090322, 0.0};

static float basis(int u, int x) {
  int k = (2 * x + 1) * u % 32;
  if (k > 16)
    k = 32 - k;
  return k > 8 ? -quadrant[16 - k] : quadrant[k];
}

static void dct8(const float *src, float *dst, int stride) {
  float even[4] ANN("scalar()"), odd[4] ANN("scalar()");
  for (int x = 0; x < 4; x++) {
    even[x] = src[x * stride] + src[(7 - x) * stride];
    odd[x] = src[x * stride] - src[(7 - x) * stride];
  }
  for (int u = 0; u < 8; u++) {
    const float *half = u & 1 ? odd : even;
    float sum ANN("scalar()") = 0;
    for (int x = 0; x < 4; x++)
      sum += half[x] * basis(u, x);
    dst[u * stride] = sum * (u ? 0.5 : 0.353553391);
  }
}

__attribute__((noinline)) void kernel(const uint8_t *tile, float *coef) {
  float centred[64] ANN("scalar(range(-128, 127))");
  float rows[64] ANN("scalar()");
  for (int i = 0; i < 64; i++)
    centred[i] = tile[i] - 128.0f;
  for (int r = 0; r < 8; r++)
    dct8(centred + 8 * r, rows + 8 * r, 1);
  for (int c = 0; c < 8; c++)
    dct8(rows + c, coef + c, 8);
  for (int i = 0; i < 64; i++)
    coef[i] /= 1.0f + 0.125f * (i / 8 + i % 8);
}

int main(void) {
  uint8_t tile[64];
  float coef[64] ANN("target('coef') scalar()");

  rng = seed;
  for (int t = 0; t < 4; t++) {
    for (int i = 0; i < 64; i++) {
      int noise = (int)uniform(0, 60);
      tile[i] = t == 0   ? 0
                : t == 1 ? 25 * (i % 8) + noise
                : t == 2 ? ((i ^ i / 8) & 1) * 255
                         : 4 * noise;
    }
    kernel(tile, coef);
    for (int i = 0; i < 64; i++)
      printf("%.9g\n", coef[i]);
  }
  return 0;
}
