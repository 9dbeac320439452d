/* Sixth-order Butterworth low-pass (fc = fs/20) as three transposed biquads,
 * run block by block. Tests recursive filter state in an array of structs, a
 * const coefficient table of structs and a routine that takes both by pointer.
 * Must convert. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define ANN(s) __attribute__((annotate(s)))

static volatile uint32_t seed = 21769u;
static uint32_t rng;

static float uniform(float lo, float hi) {
  rng = rng * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(rng >> 8) / 16777216.0f);
}

#define SECTIONS 3
#define BLOCK 32
#define BLOCKS 8

typedef struct {
  float b0, b1, b2, a1, a2;
} biquad_coef;

typedef struct {
  float z1, z2;
} biquad_state;

static const biquad_coef lowpass[SECTIONS] = {
    {0.0188463f, 0.0376926f, 0.0188463f, -1.464869f, 0.540254f},
    {0.0200834f, 0.0401668f, 0.0200834f, -1.561018f, 0.641352f},
    {0.0226594f, 0.0453188f, 0.0226594f, -1.761249f, 0.851887f},
};

static float biquad_step(const biquad_coef *c, biquad_state *s, float x) {
  float y ANN("scalar()") = c->b0 * x + s->z1;
  s->z1 = c->b1 * x - c->a1 * y + s->z2;
  s->z2 = c->b2 * x - c->a2 * y;
  return y;
}

__attribute__((noinline)) void kernel(biquad_state *st, const float *in,
                                      float *out, int n) {
  for (int i = 0; i < n; i++) {
    float v ANN("scalar()") = in[i];
    for (int k = 0; k < SECTIONS; k++)
      v = biquad_step(&lowpass[k], &st[k], v);
    out[i] = v * 0.9; /* headroom for the DAC */
  }
}

int main(void) {
  biquad_state st[SECTIONS] ANN(
      "struct[scalar(range(-2, 2) final), scalar(range(-2, 2) final)]");
  float in[BLOCK] ANN("scalar(range(-1, 1))");
  float out[BLOCK] ANN("target('out') scalar()");

  rng = seed;
  for (int k = 0; k < SECTIONS; k++)
    st[k].z1 = st[k].z2 = 0.0f;

  for (int b = 0; b < BLOCKS; b++) {
    for (int i = 0; i < BLOCK; i++)
      in[i] = 0.7f * sinf(0.11f * (b * BLOCK + i)) + uniform(-0.3f, 0.3f);
    kernel(st, in, out, BLOCK);
    for (int i = 0; i < BLOCK; i++)
      printf("%.9g\n", out[i]);
  }
  return 0;
}
