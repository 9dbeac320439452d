// Where a drone is and how it lies: sensor calibration, a gradient filter for
// the attitude quaternion, and a Kalman filter of position and velocity that is
// written with a small general matrix library. Must convert unguarded.

#include "application.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#define STEPS (200 * SCALE)
#define PERIOD 0.01f
#define GRAVITY 9.80665f
#define DEGREES 57.2957795f
#define STATES 6
#define READINGS 3

typedef struct {
  float x, y, z;
} Vector;

typedef struct {
  float w, x, y, z;
} Quaternion;

typedef struct {
  int16_t gyroscope[3], accelerometer[3], magnetometer[3];
  int32_t pascals;
  int32_t northMillimetres, eastMillimetres;
  bool hasFix;
} Packet;

typedef struct {
  float state[STATES] TAFFO_FINAL(-500, 500);
  float covariance[STATES * STATES] TAFFO_FINAL(-20, 20);
} Kalman;

typedef struct {
  Quaternion attitude TAFFO(
      struct[scalar(range(-1.1, 1.1) final), scalar(range(-1.1, 1.1) final),
             scalar(range(-1.1, 1.1) final), scalar(range(-1.1, 1.1) final)]);
  Kalman position;
  float roll, pitch, heading;
  float groundSpeed;
} Estimator;

static const float softIron[3][3] = {
    {1.02f, 0.01f, -0.02f}, {0.01f, 0.97f, 0.015f}, {-0.02f, 0.015f, 1.01f}};
static const Vector hardIron = {1.5f, -2.0f, 0.8f};

static Vector add(Vector a, Vector b) {
  return (Vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static Vector scale(Vector a, float k) {
  return (Vector){a.x * k, a.y * k, a.z * k};
}

static float dot(Vector a, Vector b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static Vector cross(Vector a, Vector b) {
  return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z,
                  a.x * b.y - a.y * b.x};
}

static bool normalise(Vector *v) {
  float length = sqrtf(dot(*v, *v));
  if (length < 1e-3f)
    return false;
  *v = scale(*v, 1.0f / length);
  return true;
}

static Quaternion product(Quaternion a, Quaternion b) {
  return (Quaternion){a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
                      a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                      a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                      a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w};
}

static Quaternion conjugate(Quaternion q) {
  return (Quaternion){q.w, -q.x, -q.y, -q.z};
}

static Quaternion unit(Quaternion q) {
  float inverse = 1.0f / sqrtf(q.w * q.w + q.x * q.x + q.y * q.y + q.z * q.z);
  return (Quaternion){q.w * inverse, q.x * inverse, q.y * inverse,
                      q.z * inverse};
}

static Vector rotate(Quaternion q, Vector v) {
  Vector axis = {q.x, q.y, q.z};
  Vector twice = scale(cross(axis, v), 2.0f);
  return add(add(v, scale(twice, q.w)), cross(axis, twice));
}

static Vector toVector(const int16_t raw[3], float unit) {
  return (Vector){raw[0] * unit, raw[1] * unit, raw[2] * unit};
}

static Vector calibrate(Vector field) {
  float centred[3] = {field.x - hardIron.x, field.y - hardIron.y,
                      field.z - hardIron.z};
  float out[3] = {0, 0, 0};
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      out[i] += softIron[i][j] * centred[j];
  return (Vector){out[0], out[1], out[2]};
}

// Turns the estimate toward where gravity and the earth's field say it is.
static void updateAttitude(Estimator *e, Vector rate, Vector up, Vector field) {
  Quaternion q = e->attitude;
  if (normalise(&up) && normalise(&field)) {
    Vector earth = rotate(q, field);
    Vector north = {sqrtf(earth.x * earth.x + earth.y * earth.y), 0, earth.z};
    Vector error = add(cross(up, rotate(conjugate(q), (Vector){0, 0, 1})),
                       cross(field, rotate(conjugate(q), north)));
    rate = add(rate, scale(error, 0.8f));
  }
  Quaternion change = product(q, (Quaternion){0, rate.x, rate.y, rate.z});
  q.w += 0.5f * PERIOD * change.w;
  q.x += 0.5f * PERIOD * change.x;
  q.y += 0.5f * PERIOD * change.y;
  q.z += 0.5f * PERIOD * change.z;
  e->attitude = unit(q);
}

static void updateAngles(Estimator *e) {
  Quaternion q = e->attitude;
  float sine = 2.0f * (q.w * q.y - q.z * q.x);
  e->roll = DEGREES * atan2f(2.0f * (q.w * q.x + q.y * q.z),
                             1.0f - 2.0f * (q.x * q.x + q.y * q.y));
  e->pitch = DEGREES * asinf(fmaxf(-1.0f, fminf(1.0f, sine)));
  e->heading = DEGREES * atan2f(2.0f * (q.w * q.z + q.x * q.y),
                                1.0f - 2.0f * (q.y * q.y + q.z * q.z));
}

static void matrixMultiply(const float *a, const float *b, float *out, int rows,
                           int inner, int columns) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      float sum = 0.0f;
      for (int k = 0; k < inner; k++)
        sum += a[i * inner + k] * b[k * columns + j];
      out[i * columns + j] = sum;
    }
}

static void matrixTranspose(const float *a, float *out, int rows, int columns) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      out[j * rows + i] = a[i * columns + j];
}

static void matrixIdentity(float *out, int n) {
  memset(out, 0, sizeof(float) * n * n);
  for (int i = 0; i < n; i++)
    out[i * n + i] = 1.0f;
}

static bool matrixInvert3(const float *m, float *out) {
  float minors[3] = {m[4] * m[8] - m[5] * m[7], m[5] * m[6] - m[3] * m[8],
                     m[3] * m[7] - m[4] * m[6]};
  float determinant = m[0] * minors[0] + m[1] * minors[1] + m[2] * minors[2];
  if (fabsf(determinant) < 1e-6f)
    return false;
  out[0] = minors[0] / determinant;
  out[1] = (m[2] * m[7] - m[1] * m[8]) / determinant;
  out[2] = (m[1] * m[5] - m[2] * m[4]) / determinant;
  out[3] = minors[1] / determinant;
  out[4] = (m[0] * m[8] - m[2] * m[6]) / determinant;
  out[5] = (m[2] * m[3] - m[0] * m[5]) / determinant;
  out[6] = minors[2] / determinant;
  out[7] = (m[1] * m[6] - m[0] * m[7]) / determinant;
  out[8] = (m[0] * m[4] - m[1] * m[3]) / determinant;
  return true;
}

static void predict(Kalman *k, Vector acceleration) {
  float step[STATES * STATES], stepT[STATES * STATES], half[STATES * STATES];
  float pushed[3] = {acceleration.x, acceleration.y, acceleration.z};
  matrixIdentity(step, STATES);
  for (int i = 0; i < 3; i++) {
    step[i * STATES + i + 3] = PERIOD;
    k->state[i] += PERIOD * (k->state[i + 3] + 0.5f * PERIOD * pushed[i]);
    k->state[i + 3] += PERIOD * pushed[i];
  }
  matrixTranspose(step, stepT, STATES, STATES);
  matrixMultiply(step, k->covariance, half, STATES, STATES, STATES);
  matrixMultiply(half, stepT, k->covariance, STATES, STATES, STATES);
  for (int i = 0; i < STATES; i++)
    k->covariance[i * STATES + i] += i < 3 ? 1e-4f : 5e-3f;
}

static void correct(Kalman *k, const float reading[READINGS]) {
  static const float variances[READINGS] = {0.25f, 0.25f, 0.09f};
  float spread[READINGS * READINGS], inverse[READINGS * READINGS];
  float columns[STATES * READINGS];
  float gain[STATES * READINGS] TAFFO_RANGE(-10, 10);
  float surprise[READINGS], shift[STATES], drop[STATES * STATES];
  for (int i = 0; i < STATES; i++)
    for (int j = 0; j < READINGS; j++)
      columns[i * READINGS + j] = k->covariance[i * STATES + j];
  memcpy(spread, columns, sizeof spread);
  for (int i = 0; i < READINGS; i++) {
    spread[i * READINGS + i] += variances[i];
    surprise[i] = reading[i] - k->state[i];
  }
  if (!matrixInvert3(spread, inverse))
    return;
  matrixMultiply(columns, inverse, gain, STATES, READINGS, READINGS);
  matrixMultiply(gain, surprise, shift, STATES, READINGS, 1);
  matrixMultiply(gain, k->covariance, drop, STATES, READINGS, STATES);
  for (int i = 0; i < STATES; i++)
    k->state[i] += shift[i];
  for (int i = 0; i < STATES * STATES; i++)
    k->covariance[i] -= drop[i];
}

static float altitude(float pascals TAFFO_RANGE(30000, 110000)) {
  return 44330.0f * (1.0f - powf(pascals / 101325.0f, 0.190295f));
}

KERNEL void kernel(Estimator *e, const Packet *p) {
  Vector rate = toVector(p->gyroscope, 500.0f / 32768.0f / DEGREES);
  Vector force = toVector(p->accelerometer, 4.0f * GRAVITY / 32768.0f);
  Vector field = calibrate(toVector(p->magnetometer, 0.015f));
  updateAttitude(e, rate, force, field);
  updateAngles(e);

  Vector acceleration = rotate(e->attitude, force);
  acceleration.z -= GRAVITY;
  predict(&e->position, acceleration);
  if (p->hasFix) {
    float reading[READINGS] TAFFO_RANGE(-500, 500) = {
        (float)p->northMillimetres * 1e-3f, (float)p->eastMillimetres * 1e-3f,
        altitude((float)p->pascals)};
    correct(&e->position, reading);
  }
  e->groundSpeed = hypotf(e->position.state[3], e->position.state[4]);
}

// A flight in whole numbers, so that every build sees the same packets.

// A wave from -1000 to 1000 made of two parabolas.
static int32_t wave(int32_t step, int32_t period) {
  int32_t x = step % period * 2000 / period;
  return x < 1000 ? x * (1000 - x) / 250 : (x - 1000) * (x - 2000) / 250;
}

static int32_t jitter(int32_t most) {
  static uint32_t seed = 7;
  seed = seed * 22695477U + 1U;
  return (int32_t)(seed >> 16) % (2 * most + 1) - most;
}

static void fly(int32_t step, Packet *p) {
  static const int32_t periods[3] = {170, 230, 410};
  static const int16_t gravity[3] = {0, 0, 8192};
  static const int16_t field[3] = {1450, -90, -2850};
  for (int axis = 0; axis < 3; axis++) {
    int32_t period = periods[axis];
    int32_t lean = wave(step, periods[axis == 0]);
    p->gyroscope[axis] =
        (int16_t)(3 * wave(step + period / 4, period) + jitter(40));
    p->accelerometer[axis] =
        (int16_t)(gravity[axis] + (axis < 2 ? 2 * lean : 0) + jitter(150));
    p->magnetometer[axis] = (int16_t)(field[axis] + lean / 3 + jitter(12));
  }
  p->pascals = 100100 - wave(step, 900) / 12 + jitter(3);
  p->northMillimetres = 20 * wave(step, 1500) + jitter(400);
  p->eastMillimetres = 12 * wave(step + 300, 1100) + jitter(400);
  p->hasFix = step % 5 == 0;
}

static void start(Estimator *e) {
  memset(e, 0, sizeof *e);
  e->attitude.w = 1.0f;
  e->position.state[2] = 100.0f;
  for (int i = 0; i < STATES; i++)
    e->position.covariance[i * STATES + i] = i < 3 ? 10.0f : 2.0f;
}

static void print(const Estimator *e) {
  printf("%.7g %.7g %.7g %.7g", e->roll, e->pitch, e->heading, e->groundSpeed);
  for (int i = 0; i < STATES; i++)
    printf(" %.7g", e->position.state[i]);
  printf(" %.7g\n", e->position.covariance[0]);
}

int main(void) {
  Estimator estimator;
  start(&estimator);
  for (int32_t step = 0; step < STEPS; step++) {
    Packet packet;
    fly(step, &packet);
    kernel(&estimator, &packet);
    if (step % 10 == 9)
      print(&estimator);
  }
  return 0;
}
