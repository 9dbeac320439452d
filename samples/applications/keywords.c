// Keyword spotting: mel-frequency cepstral coefficients of a sound, then a
// gated recurrent network with a softmax. The sound is synthetic speech, and
// the weights are random.

#include "application.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FRAMES (12 * SCALE)
#define RATE 8000
#define FRAME 256
#define HOP 128
#define BINS (FRAME / 2 + 1)
#define BANDS 20
#define COEFFICIENTS 10
#define HIDDEN 16
#define WORDS 6
#define PI 3.14159265358979f

typedef struct {
  float re, im;
} Complex;

typedef struct {
  int first, count;
  float *weights;
} Band;

typedef struct {
  float window[FRAME];
  Complex twiddles[FRAME / 2];
  Band bands[BANDS];
  float cosines[COEFFICIENTS][BANDS];
  float history[FRAME];
  float lastSample;
  float mean[COEFFICIENTS];
} FrontEnd;

typedef struct {
  int inputs, outputs;
  float *weights TAFFO_RANGE(-1, 1);
  float *bias TAFFO_RANGE(-1, 1);
} Layer;

typedef struct {
  Layer update, reset, candidate, output;
  float state[HIDDEN] TAFFO_FINAL(-1, 1);
} Network;

typedef struct {
  float cepstrum[COEFFICIENTS];
  float scores[WORDS];
  float loudness, centroid;
} Result;

static void *allocate(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory) {
    fputs("out of memory\n", stderr);
    exit(1);
  }
  return memory;
}

static float toMel(float hertz) {
  return 1127.0f * logf(1.0f + hertz / 700.0f);
}

static void initBands(FrontEnd *f) {
  float low = toMel(60.0f), high = toMel(3800.0f);
  float width = (high - low) / (BANDS + 1);
  for (int b = 0; b < BANDS; b++) {
    float centre = low + width * (float)(b + 1);
    Band *band = &f->bands[b];
    band->weights = allocate(BINS, sizeof(float));
    for (int bin = 1; bin < BINS; bin++) {
      float mel = toMel((float)bin * RATE / FRAME);
      float weight = 1.0f - fabsf(mel - centre) / width;
      if (weight <= 0.0f)
        continue;
      if (band->count == 0)
        band->first = bin;
      band->weights[band->count++] = weight;
    }
  }
}

static void initFrontEnd(FrontEnd *f) {
  memset(f, 0, sizeof *f);
  for (int i = 0; i < FRAME; i++)
    f->window[i] = 0.54f - 0.46f * cosf(2 * PI * (float)i / (FRAME - 1));
  for (int i = 0; i < FRAME / 2; i++) {
    f->twiddles[i].re = cosf(2 * PI * (float)i / FRAME);
    f->twiddles[i].im = -sinf(2 * PI * (float)i / FRAME);
  }
  for (int c = 0; c < COEFFICIENTS; c++)
    for (int b = 0; b < BANDS; b++)
      f->cosines[c][b] =
          sqrtf(2.0f / BANDS) * cosf(PI * (float)c * ((float)b + 0.5f) / BANDS);
  initBands(f);
}

static Complex multiply(Complex a, Complex b) {
  return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static void reorder(Complex *data, int n) {
  for (int i = 1, j = 0; i < n; i++) {
    int bit = n >> 1;
    for (; j & bit; bit >>= 1)
      j ^= bit;
    j |= bit;
    if (i < j) {
      Complex swapped = data[i];
      data[i] = data[j];
      data[j] = swapped;
    }
  }
}

static void transform(Complex *data, int n, const Complex *twiddles) {
  reorder(data, n);
  for (int half = 1; half < n; half *= 2) {
    int stride = n / (2 * half);
    for (int start = 0; start < n; start += 2 * half)
      for (int k = 0; k < half; k++) {
        Complex *top = &data[start + k], *bottom = top + half;
        Complex turned = multiply(*bottom, twiddles[k * stride]);
        bottom->re = top->re - turned.re;
        bottom->im = top->im - turned.im;
        top->re += turned.re;
        top->im += turned.im;
      }
  }
}

// Slides the frame on by one hop, with the high frequencies lifted.
static void push(FrontEnd *f, const int16_t *samples) {
  memmove(f->history, f->history + HOP, (FRAME - HOP) * sizeof(float));
  for (int i = 0; i < HOP; i++) {
    float x TAFFO_RANGE(-1, 1) = (float)samples[i] / 32768.0f;
    f->history[FRAME - HOP + i] = x - 0.97f * f->lastSample;
    f->lastSample = x;
  }
}

static void spectrum(const FrontEnd *f, float *power) {
  static Complex data[FRAME] TAFFO(
      struct[scalar(range(-256, 256) final), scalar(range(-256, 256) final)]);
  for (int i = 0; i < FRAME; i++) {
    data[i].re = f->history[i] * f->window[i];
    data[i].im = 0.0f;
  }
  transform(data, FRAME, f->twiddles);
  for (int i = 0; i < BINS; i++)
    power[i] = (data[i].re * data[i].re + data[i].im * data[i].im) / FRAME;
}

static void describe(const float *power, Result *out) {
  float total = 0.0f, moment = 0.0f;
  for (int i = 0; i < BINS; i++) {
    total += power[i];
    moment += power[i] * (float)i;
  }
  out->loudness = 10.0f * log10f(total + 1e-9f);
  out->centroid = total > 1e-9f ? moment / total * RATE / FRAME : 0.0f;
}

static void cepstrum(FrontEnd *f, const float *power, float *out) {
  float energies[BANDS];
  for (int b = 0; b < BANDS; b++) {
    const Band *band = &f->bands[b];
    float sum = 0.0f;
    for (int i = 0; i < band->count; i++)
      sum += band->weights[i] * power[band->first + i];
    energies[b] = logf(sum + 1e-7f);
  }
  for (int c = 0; c < COEFFICIENTS; c++) {
    float sum = 0.0f;
    for (int b = 0; b < BANDS; b++)
      sum += f->cosines[c][b] * energies[b];
    f->mean[c] += 0.1f * (sum - f->mean[c]);
    out[c] = sum - f->mean[c];
  }
}

static void initLayer(Layer *layer, int inputs, int outputs) {
  layer->inputs = inputs;
  layer->outputs = outputs;
  layer->weights = allocate((size_t)inputs * outputs, sizeof(float));
  layer->bias = allocate(outputs, sizeof(float));
  for (int i = 0; i < inputs * outputs; i++)
    layer->weights[i] = 0.4f * noise();
  for (int i = 0; i < outputs; i++)
    layer->bias[i] = 0.2f * noise();
}

static void initNetwork(Network *net) {
  memset(net, 0, sizeof *net);
  initLayer(&net->update, COEFFICIENTS + HIDDEN, HIDDEN);
  initLayer(&net->reset, COEFFICIENTS + HIDDEN, HIDDEN);
  initLayer(&net->candidate, COEFFICIENTS + HIDDEN, HIDDEN);
  initLayer(&net->output, HIDDEN, WORDS);
}

static float sigmoid(float x) { return 1.0f / (1.0f + expf(-x)); }

static float identity(float x) { return x; }

static void apply(const Layer *layer, const float *in, float *out,
                  float (*activation)(float)) {
  const float *weight = layer->weights;
  for (int o = 0; o < layer->outputs; o++) {
    float sum TAFFO_FINAL(-60, 60) = layer->bias[o];
    for (int i = 0; i < layer->inputs; i++)
      sum += *weight++ * in[i];
    out[o] = activation(sum);
  }
}

static void softmax(float *scores, int n) {
  float best = -INFINITY, total = 0.0f;
  for (int i = 0; i < n; i++)
    if (scores[i] > best)
      best = scores[i];
  for (int i = 0; i < n; i++) {
    scores[i] = expf(scores[i] - best);
    total += scores[i];
  }
  for (int i = 0; i < n; i++)
    scores[i] /= total;
}

static void classify(Network *net, const float *features, float *scores) {
  float joined[COEFFICIENTS + HIDDEN];
  float update[HIDDEN], reset[HIDDEN], candidate[HIDDEN];
  for (int i = 0; i < COEFFICIENTS; i++)
    joined[i] = 0.1f * features[i];
  memcpy(joined + COEFFICIENTS, net->state, sizeof net->state);
  apply(&net->update, joined, update, sigmoid);
  apply(&net->reset, joined, reset, sigmoid);
  for (int i = 0; i < HIDDEN; i++)
    joined[COEFFICIENTS + i] = reset[i] * net->state[i];
  apply(&net->candidate, joined, candidate, tanhf);
  for (int i = 0; i < HIDDEN; i++)
    net->state[i] =
        (1.0f - update[i]) * net->state[i] + update[i] * candidate[i];
  apply(&net->output, net->state, scores, identity);
  softmax(scores, WORDS);
}

KERNEL void kernel(FrontEnd *f, Network *net, const int16_t *samples,
                   Result *out) {
  float power[BINS];
  push(f, samples);
  spectrum(f, power);
  describe(power, out);
  cepstrum(f, power, out->cepstrum);
  classify(net, out->cepstrum, out->scores);
}

// A voice in whole numbers: pulses through two resonators, with pauses.

typedef struct {
  int32_t last[2][2];
  int phase;
  uint32_t hiss;
} Voice;

static int32_t resonate(int32_t state[2], int32_t in, int32_t feedback) {
  int32_t out = in + ((feedback * state[0] - 3700 * state[1]) >> 12);
  state[1] = state[0];
  state[0] = out;
  return out;
}

static void speak(Voice *v, int frame, int16_t *samples) {
  static const int32_t vowels[][2] = {
      {6500, 5000}, {7500, -1500}, {7100, 900}, {7550, 6100}};
  const int32_t *formants = vowels[frame / 3 % 4];
  int pitch = 52 + frame % 7 * 3;
  int strength = frame % 8 == 6 ? 0 : 1500;
  for (int i = 0; i < HOP; i++) {
    int32_t pulse = ++v->phase >= pitch ? strength : 0;
    if (v->phase >= pitch)
      v->phase = 0;
    v->hiss = v->hiss * 1103515245U + 12345U;
    int32_t sound = resonate(v->last[0], pulse, formants[0]) +
                    resonate(v->last[1], pulse, formants[1]);
    samples[i] = (int16_t)(sound + (int32_t)(v->hiss >> 25) - 64);
  }
}

static void print(const Result *r) {
  for (int i = 0; i < COEFFICIENTS; i++)
    printf("%.7g ", r->cepstrum[i]);
  for (int i = 0; i < WORDS; i++)
    printf("%.7g ", r->scores[i]);
  printf("%.7g %.7g\n", r->loudness, r->centroid);
}

static void release(Layer *layer) {
  free(layer->weights);
  free(layer->bias);
}

int main(void) {
  static FrontEnd front;
  static Network net;
  Voice voice = {0};
  initFrontEnd(&front);
  initNetwork(&net);
  for (int frame = 0; frame < FRAMES; frame++) {
    int16_t samples[HOP];
    Result result;
    speak(&voice, frame, samples);
    kernel(&front, &net, samples, &result);
    print(&result);
  }
  release(&net.update);
  release(&net.reset);
  release(&net.candidate);
  release(&net.output);
  for (int b = 0; b < BANDS; b++)
    free(front.bands[b].weights);
  return 0;
}
