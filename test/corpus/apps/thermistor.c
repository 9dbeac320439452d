/* NTC thermistor read-out: oversampled ADC, voltage divider, Steinhart-Hart and
 * fault codes. Tests constants from 1e-7 to 1e4 in one formula, logf over three
 * decades, the reciprocal of a small number and a result passed by pointer. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define ANN(s) __attribute__((annotate(s)))

static volatile uint32_t seed = 62323u;
static uint32_t rng;

static float uniform(float lo, float hi) {
  rng = rng * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(rng >> 8) / 16777216.0f);
}

#define ADC_FULL 4095.0f
#define OVERSAMPLE 8
#define CHANNELS 48

typedef struct {
  float r_series;
  float a, b, c;
} ntc_model;

typedef enum { NTC_OK, NTC_SHORT, NTC_OPEN } ntc_status;

static const ntc_model ntc10k = {10000.0f, 1.129e-3f, 2.341e-4f, 8.78e-8f};

static float mean_counts(const uint16_t *raw) {
  uint32_t sum = 0;
  for (int i = 0; i < OVERSAMPLE; i++)
    sum += raw[i];
  return sum / (float)OVERSAMPLE;
}

__attribute__((noinline)) ntc_status kernel(const ntc_model *m,
                                            const uint16_t *raw,
                                            float *celsius) {
  float counts ANN("scalar(range(0, 4095))") = mean_counts(raw);
  if (counts < 40)
    return NTC_SHORT;
  if (counts > ADC_FULL - 40)
    return NTC_OPEN;

  float ohms ANN("scalar()") = m->r_series * counts / (ADC_FULL - counts);
  float ln_r ANN("scalar()") = logf(ohms);
  float inv_t ANN("scalar()") = m->a + m->b * ln_r + m->c * ln_r * ln_r * ln_r;
  *celsius = 1.0 / inv_t - 273.15;
  return NTC_OK;
}

int main(void) {
  uint16_t raw[OVERSAMPLE];
  float celsius ANN("target('celsius') scalar()") = 0;

  rng = seed;
  for (int ch = 0; ch < CHANNELS; ch++) {
    int level =
        8 + ch * 4078 / (CHANNELS - 1); /* first is shorted, last is open */
    for (int i = 0; i < OVERSAMPLE; i++)
      raw[i] = (uint16_t)(level + uniform(-6, 6));
    ntc_status st = kernel(&ntc10k, raw, &celsius);
    if (st == NTC_OK)
      printf("%.9g\n", celsius);
    else
      printf("%.9g\n", st == NTC_SHORT ? 150.0 : -100.0);
  }
  return 0;
}
