/* 31-tap decimating FIR fed from a 12-bit ADC through a circular buffer.
 * Tests a struct that mixes a float array with integer bookkeeping, indices
 * that wrap, a const tap table and a multiply-accumulate loop.
 * Must convert. */
#include <stdint.h>
#include <stdio.h>

#define ANN(s) __attribute__((annotate(s)))

static volatile uint32_t seed = 35081u;
static uint32_t rng;

static float uniform(float lo, float hi) {
  rng = rng * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(rng >> 8) / 16777216.0f);
}

#define TAPS 31
#define RING 32
#define DECIMATE 4
#define SAMPLES 512

typedef struct {
  float line[RING];
  unsigned head;
  unsigned phase;
} fir_t;

static const float taps[TAPS] = {
    0.0000f,  0.0012f,  0.0028f, 0.0042f, 0.0039f, 0.0000f,  -0.0082f, -0.0185f,
    -0.0254f, -0.0212f, 0.0000f, 0.0396f, 0.0921f, 0.1453f,  0.1852f,  0.2000f,
    0.1852f,  0.1453f,  0.0921f, 0.0396f, 0.0000f, -0.0212f, -0.0254f, -0.0185f,
    -0.0082f, 0.0000f,  0.0039f, 0.0042f, 0.0028f, 0.0012f,  0.0000f};

static void fir_push(fir_t *f, float x) {
  f->head = (f->head + 1) & (RING - 1);
  f->line[f->head] = x;
}

static float fir_output(const fir_t *f) {
  float acc ANN("scalar()") = 0;
  unsigned pos = f->head;
  for (int k = 0; k < TAPS; k++) {
    acc += taps[k] * f->line[pos];
    pos = pos ? pos - 1 : RING - 1;
  }
  return acc;
}

__attribute__((noinline)) int kernel(fir_t *f, const uint16_t *adc, int n,
                                     float *out) {
  int produced = 0;
  for (int i = 0; i < n; i++) {
    float volts ANN("scalar(range(-1.65, 1.65))") =
        (adc[i] - 2048) * (3.3 / 4096);
    fir_push(f, volts);
    if (++f->phase < DECIMATE)
      continue;
    f->phase = 0;
    out[produced++] = fir_output(f);
  }
  return produced;
}

static fir_t fir ANN("struct[scalar(range(-1.65, 1.65)), void, void]");

int main(void) {
  uint16_t adc[SAMPLES];
  float out[SAMPLES / DECIMATE] ANN("target('out') scalar()");

  rng = seed;
  for (int i = 0; i < SAMPLES; i++)
    adc[i] = (uint16_t)(((i / 48) & 1 ? 3500 : 600) + uniform(-500, 500));

  int n = kernel(&fir, adc, SAMPLES, out);
  for (int i = 0; i < n; i++)
    printf("%.9g\n", out[i]);
  return 0;
}
