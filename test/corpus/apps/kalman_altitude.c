/* Two-state Kalman filter (altitude, climb rate) fusing an accelerometer with a
 * slower barometer. Tests a covariance that shrinks by orders of magnitude,
 * division by the innovation variance and small matrix routines. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define ANN(s) __attribute__((annotate(s)))

static volatile uint32_t seed = 30061u;
static uint32_t rng;

static float uniform(float lo, float hi) {
  rng = rng * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(rng >> 8) / 16777216.0f);
}

#define DT 0.02f
#define ACCEL_VAR 0.09f
#define BARO_VAR 0.25f

typedef struct {
  float x[2];
  float P[2][2];
} kalman_t;

static const float F[2][2] = {{1.0f, DT}, {0.0f, 1.0f}};
static const float G[2] = {0.5f * DT * DT, DT};

static void predict(kalman_t *k, float accel) {
  float FP[2][2] ANN("scalar()");
  k->x[0] += DT * k->x[1] + G[0] * accel;
  k->x[1] += G[1] * accel;
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++)
      FP[i][j] = F[i][0] * k->P[0][j] + F[i][1] * k->P[1][j];
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++)
      k->P[i][j] =
          FP[i][0] * F[j][0] + FP[i][1] * F[j][1] + G[i] * G[j] * ACCEL_VAR;
}

static void correct(kalman_t *k, float baro) {
  float innovation ANN("scalar()") = baro - k->x[0];
  float S ANN("scalar()") = k->P[0][0] + BARO_VAR;
  if (innovation * innovation > 100.0 * S)
    return; /* outlier */
  float K[2] ANN("scalar()") = {k->P[0][0] / S, k->P[1][0] / S};
  float row[2] ANN("scalar()") = {k->P[0][0], k->P[0][1]};
  for (int i = 0; i < 2; i++) {
    k->x[i] += K[i] * innovation;
    for (int j = 0; j < 2; j++)
      k->P[i][j] -= K[i] * row[j];
  }
}

__attribute__((noinline)) void kernel(kalman_t *k, float accel, float baro,
                                      int have_baro) {
  predict(k, accel);
  if (have_baro)
    correct(k, baro);
}

int main(void) {
  kalman_t kf ANN("target('state') struct[scalar(range(-100, 100) final), "
                  "scalar(range(-16, 16) final)]") = {{0, 0},
                                                      {{10, 0}, {0, 4}}};

  rng = seed;
  for (int i = 0; i < 1000; i++) {
    float t = i * DT;
    float accel ANN("scalar(range(-20, 20))") =
        2.5f * cosf(0.5f * t) + uniform(-0.5f, 0.5f);
    float baro ANN("scalar(range(-100, 100))") =
        i == 500 ? 90.0f
                 : 12.0f - 10.0f * cosf(0.5f * t) + uniform(-0.8f, 0.8f);
    kernel(&kf, accel, baro, i % 5 == 0);
    if (i % 20 == 0)
      printf("%.9g %.9g\n", kf.x[0], kf.x[1]);
  }
  return 0;
}
