/* Gesture classifier: a 12-16-8-4 perceptron with tanh, ReLU and softmax. Tests
 * one dense-layer routine shared by layers with different ranges, an activation
 * chosen by an enum, tanhf/expf and division by a sum known to be at least 1.
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define ANN(s) __attribute__((annotate(s)))

static volatile uint32_t seed = 31361u;
static uint32_t rng;

static float uniform(float lo, float hi) {
  rng = rng * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(rng >> 8) / 16777216.0f);
}

enum { IN = 12, H1 = 16, H2 = 8, OUT = 4 };
typedef enum { LINEAR, RELU, TANH } activation;

static float w1[H1 * IN] ANN("scalar(range(-0.5, 0.5))"),
    b1[H1] ANN("scalar(range(-0.5, 0.5))");
static float w2[H2 * H1] ANN("scalar(range(-1, 1))"),
    b2[H2] ANN("scalar(range(-1, 1))");
static float w3[OUT * H2] ANN("scalar(range(-1, 1))"),
    b3[OUT] ANN("scalar(range(-1, 1))");

static void load(float *dst, int n, float bound) {
  for (int i = 0; i < n; i++)
    dst[i] = uniform(-bound, bound);
}

static void dense(const float *w, const float *b, const float *x, int nin,
                  float *y, int nout, activation act) {
  for (int o = 0; o < nout; o++) {
    float acc ANN("scalar()") = b[o];
    for (int i = 0; i < nin; i++)
      acc += *w++ * x[i];
    switch (act) {
    case RELU:
      y[o] = acc > 0 ? acc : 0;
      break;
    case TANH:
      y[o] = tanhf(acc);
      break;
    default:
      y[o] = acc;
      break;
    }
  }
}

static void softmax(const float *z, float *p, int n) {
  float top ANN("scalar()") = z[0];
  float sum ANN("scalar()") = 0;
  for (int i = 1; i < n; i++)
    if (z[i] > top)
      top = z[i];
  for (int i = 0; i < n; i++)
    sum += p[i] = expf(z[i] - top);
  for (int i = 0; i < n; i++)
    p[i] /= sum;
}

__attribute__((noinline)) void kernel(const float *features, float *prob) {
  float h1[H1] ANN("scalar()"), h2[H2] ANN("scalar()"),
      logits[OUT] ANN("scalar()");
  dense(w1, b1, features, IN, h1, H1, TANH);
  dense(w2, b2, h1, H1, h2, H2, RELU);
  dense(w3, b3, h2, H2, logits, OUT, LINEAR);
  softmax(logits, prob, OUT);
}

int main(void) {
  float features[IN] ANN("scalar(range(-3, 3))");
  float prob[OUT] ANN("target('prob') scalar()");

  rng = seed;
  load(w1, H1 * IN, 0.5f);
  load(b1, H1, 0.5f);
  load(w2, H2 * H1, 1.0f);
  load(b2, H2, 1.0f);
  load(w3, OUT * H2, 1.0f);
  load(b3, OUT, 1.0f);
  for (int s = 0; s < 16; s++) {
    load(features, IN, 3.0f);
    kernel(features, prob);
    for (int o = 0; o < OUT; o++)
      printf("%.9g\n", prob[o]);
  }
  return 0;
}
