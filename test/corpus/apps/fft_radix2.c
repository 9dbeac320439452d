/* 128-point in-place radix-2 FFT with a Hann window and a magnitude spectrum.
 * Tests data that grows at every stage of an in-place algorithm, an array of
 * complex structs swapped by assignment and a twiddle table built at start-up.
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define ANN(s) __attribute__((annotate(s)))

static volatile uint32_t seed = 11394u;
static uint32_t rng;

static float uniform(float lo, float hi) {
  rng = rng * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(rng >> 8) / 16777216.0f);
}

#define LOG2N 7
#define N (1 << LOG2N)
#define PI 3.14159265358979323846

typedef struct {
  float re, im;
} cplx;

static cplx
    twiddle[N / 2] ANN("struct[scalar(range(-1, 1)), scalar(range(-1, 1))]");
static cplx work[N] ANN(
    "struct[scalar(range(-128, 128) final), scalar(range(-128, 128) final)]");

static unsigned reverse_bits(unsigned v) {
  unsigned r = 0;
  for (int b = 0; b < LOG2N; b++, v >>= 1)
    r = r << 1 | (v & 1);
  return r;
}

static void butterfly(cplx *a, cplx *b, const cplx *w) {
  float tr ANN("scalar()") = b->re * w->re - b->im * w->im;
  float ti ANN("scalar()") = b->re * w->im + b->im * w->re;
  b->re = a->re - tr;
  b->im = a->im - ti;
  a->re += tr;
  a->im += ti;
}

__attribute__((noinline)) void kernel(const float *in, float *mag) {
  for (int i = 0; i < N; i++) {
    float c ANN("scalar()") =
        i < N / 2 ? twiddle[i].re : -twiddle[i - N / 2].re;
    work[i].re = in[i] * (0.5 - 0.5 * c);
    work[i].im = 0;
  }
  for (unsigned i = 0; i < N; i++) {
    unsigned j = reverse_bits(i);
    if (j > i) {
      cplx t = work[i];
      work[i] = work[j];
      work[j] = t;
    }
  }
  for (int half = 1; half < N; half *= 2)
    for (int base = 0; base < N; base += 2 * half)
      for (int k = 0; k < half; k++)
        butterfly(&work[base + k], &work[base + k + half],
                  &twiddle[k * (N / 2 / half)]);
  for (int k = 0; k <= N / 2; k++)
    mag[k] = sqrtf(work[k].re * work[k].re + work[k].im * work[k].im);
}

int main(void) {
  float in[N] ANN("scalar(range(-1, 1))");
  float mag[N / 2 + 1] ANN("target('mag') scalar()");

  rng = seed;
  for (int k = 0; k < N / 2; k++) {
    twiddle[k].re = cos(2 * PI * k / N);
    twiddle[k].im = -sin(2 * PI * k / N);
  }
  for (int i = 0; i < N; i++)
    in[i] =
        0.55f * sinf(0.61f * i) + 0.25f * cosf(1.9f * i) + uniform(-0.2f, 0.2f);
  kernel(in, mag);
  for (int k = 0; k <= N / 2; k++)
    printf("%.9g\n", mag[k]);
  return 0;
}
