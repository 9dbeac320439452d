// Field-oriented control of a permanent-magnet motor without a position
// sensor: current and speed loops, a flux observer with a phase-locked loop,
// field weakening, space-vector modulation and a thermal model. A simulated
// motor closes the loop. Must convert unguarded.

#include "application.h"

#include <math.h>
#include <stdbool.h>

#define STEPS (2000 * SCALE)
#define PERIOD 1e-4f
#define TWO_PI 6.28318531f
#define INV_SQRT3 0.577350269f
#define SQRT3_2 0.866025404f

#define POLE_PAIRS 4
#define RESISTANCE 0.35f
#define INDUCTANCE 8e-4f
#define FLUX 0.012f
#define INERTIA 2e-5f
#define MAX_CURRENT 12.0f
#define ADC_AMPS (40.0f / 4096.0f)
#define ADC_VOLTS (60.0f / 4096.0f)
#define PWM_TOP 4200

typedef struct {
  float alpha, beta;
} Stationary;

typedef struct {
  float d, q;
} Rotating;

typedef struct {
  float kp, ki;
  float integral;
  float limit;
} Regulator;

typedef struct {
  float fluxAlpha TAFFO_FINAL(-0.1, 0.1);
  float fluxBeta TAFFO_FINAL(-0.1, 0.1);
  float angle TAFFO_FINAL(-7, 7);
  float speed TAFFO_FINAL(-4000, 4000);
} Observer;

typedef struct {
  uint16_t phaseA, phaseB, bus, encoder;
} Samples;

typedef struct {
  Regulator currentD, currentQ, speedLoop;
  Observer observer;
  Stationary lastVoltage;
  float weakening TAFFO_FINAL(-6, 0);
  float busFiltered TAFFO_FINAL(8, 60);
  float winding TAFFO_FINAL(-40, 200);
  float reference TAFFO_FINAL(-3000, 3000);
  bool overheated;
  float duty[3];
} Controller;

static float clamp(float x, float lo, float hi) {
  if (x < lo)
    return lo;
  if (x > hi)
    return hi;
  return x;
}

static float wrapAngle(float angle) {
  if (angle > TWO_PI / 2)
    angle -= TWO_PI;
  else if (angle < -TWO_PI / 2)
    angle += TWO_PI;
  return angle;
}

static Stationary clarke(float a, float b) {
  Stationary out = {a, (a + 2.0f * b) * INV_SQRT3};
  return out;
}

static Rotating park(Stationary in, float sine, float cosine) {
  Rotating out = {in.alpha * cosine + in.beta * sine,
                  in.beta * cosine - in.alpha * sine};
  return out;
}

static Stationary inversePark(Rotating in, float sine, float cosine) {
  Stationary out = {in.d * cosine - in.q * sine, in.d * sine + in.q * cosine};
  return out;
}

// Stops integrating at the limit, so that it doesn't wind up.
static float regulate(Regulator *r, float error) {
  r->integral =
      clamp(r->integral + r->ki * PERIOD * error, -r->limit, r->limit);
  return clamp(r->kp * error + r->integral, -r->limit, r->limit);
}

static void observe(Observer *o, Stationary voltage, Stationary current) {
  float rotorAlpha = o->fluxAlpha - INDUCTANCE * current.alpha;
  float rotorBeta = o->fluxBeta - INDUCTANCE * current.beta;
  float excess =
      1.0f - (rotorAlpha * rotorAlpha + rotorBeta * rotorBeta) / (FLUX * FLUX);
  o->fluxAlpha += PERIOD * (voltage.alpha - RESISTANCE * current.alpha +
                            300.0f * rotorAlpha * excess);
  o->fluxBeta += PERIOD * (voltage.beta - RESISTANCE * current.beta +
                           300.0f * rotorBeta * excess);

  float error = wrapAngle(atan2f(rotorBeta, rotorAlpha) - o->angle);
  o->speed += PERIOD * 250000.0f * error;
  o->angle = wrapAngle(o->angle + PERIOD * (o->speed + 1000.0f * error));
}

// Centres the three phases between the rails.
static void modulate(Stationary v, float bus, float duty[3]) {
  float phase[3] = {v.alpha, -0.5f * v.alpha + SQRT3_2 * v.beta,
                    -0.5f * v.alpha - SQRT3_2 * v.beta};
  float highest = fmaxf(phase[0], fmaxf(phase[1], phase[2]));
  float lowest = fminf(phase[0], fminf(phase[1], phase[2]));
  float middle = 0.5f * (highest + lowest);
  for (int i = 0; i < 3; i++)
    duty[i] = clamp(0.5f + (phase[i] - middle) / bus, 0.02f, 0.98f);
}

static Rotating limitToCircle(Rotating v, float radius) {
  float length = sqrtf(v.d * v.d + v.q * v.q);
  if (length > radius) {
    float shrink = radius / length;
    v.d *= shrink;
    v.q *= shrink;
  }
  return v;
}

static float allowedCurrent(Controller *c, Rotating current) {
  float loss =
      1.5f * RESISTANCE * (current.d * current.d + current.q * current.q);
  c->winding += PERIOD * (loss * 4.0f - (c->winding - 25.0f) * 0.5f);
  if (c->winding > 120.0f)
    c->overheated = true;
  else if (c->winding < 100.0f)
    c->overheated = false;
  return c->overheated ? 0.3f * MAX_CURRENT : MAX_CURRENT;
}

static void ramp(Controller *c, float wanted) {
  const float step = 20000.0f * PERIOD;
  c->reference += clamp(wanted - c->reference, -step, step);
}

KERNEL void kernel(Controller *c, const Samples *adc,
                   float wanted TAFFO_RANGE(-2500, 2500)) {
  float a TAFFO_RANGE(-20, 20) = (float)(adc->phaseA - 2048) * ADC_AMPS;
  float b TAFFO_RANGE(-20, 20) = (float)(adc->phaseB - 2048) * ADC_AMPS;
  float bus TAFFO_RANGE(8, 60) = (float)adc->bus * ADC_VOLTS;
  c->busFiltered += 0.05f * (bus - c->busFiltered);

  Stationary current = clarke(a, b);
  observe(&c->observer, c->lastVoltage, current);

  // The observer sees nothing at a standstill, where the encoder serves.
  float angle = c->observer.angle;
  if (fabsf(c->observer.speed) < 200.0f)
    angle = (float)(adc->encoder & 4095) * (TWO_PI / 4096.0f);
  float sine = sinf(angle), cosine = cosf(angle);
  Rotating measured = park(current, sine, cosine);

  ramp(c, wanted);
  float most = allowedCurrent(c, measured);
  float torque = regulate(&c->speedLoop, c->reference - c->observer.speed);
  torque = clamp(torque, -most, most);

  Rotating voltage;
  voltage.d = regulate(&c->currentD, c->weakening - measured.d) -
              c->observer.speed * INDUCTANCE * measured.q;
  voltage.q = regulate(&c->currentQ, torque - measured.q) +
              c->observer.speed * (INDUCTANCE * measured.d + FLUX);

  float available = c->busFiltered * INV_SQRT3;
  float margin = 0.9f * available - hypotf(voltage.d, voltage.q);
  c->weakening = clamp(c->weakening + 40.0f * PERIOD * margin, -6.0f, 0.0f);

  c->lastVoltage = inversePark(limitToCircle(voltage, available), sine, cosine);
  modulate(c->lastVoltage, c->busFiltered, c->duty);
}

static void reset(Controller *c) {
  static const Regulator current = {1.6f, 700.0f, 0.0f, 14.0f};
  static const Regulator speed = {0.02f, 1.0f, 0.0f, MAX_CURRENT};
  *c = (Controller){0};
  c->currentD = current;
  c->currentQ = current;
  c->speedLoop = speed;
  c->observer.fluxAlpha = FLUX;
  c->busFiltered = 24.0f;
  c->winding = 25.0f;
}

// The simulated motor. It is volatile as the real one's registers would be, so
// nothing about it is known to the compiler.

typedef struct {
  float d, q;
  float speed, angle;
  float bus;
} Motor;

static volatile Motor motor = {0, 0, 0, 0, 24.0f};

static float loadTorque(int step) {
  int phase = step % 2000;
  if (phase < 1200)
    return 0.02f;
  return phase < 1600 ? 0.25f : 0.1f;
}

static float wantedSpeed(int step) {
  static const float speeds[] = {900, 1150, 600, 1000, 750};
  return speeds[step / 1000 % 5];
}

static uint16_t convert(float value, float unit, int offset) {
  int code = (int)lrintf(value / unit) + offset;
  if (code < 0)
    return 0;
  return code > 4095 ? 4095 : (uint16_t)code;
}

static Samples sample(void) {
  float sine = sinf(motor.angle), cosine = cosf(motor.angle);
  float alpha = motor.d * cosine - motor.q * sine;
  float beta = motor.d * sine + motor.q * cosine;
  Samples adc;
  adc.phaseA = convert(alpha, ADC_AMPS, 2048);
  adc.phaseB = convert(-0.5f * alpha + SQRT3_2 * beta, ADC_AMPS, 2048);
  adc.bus = convert(motor.bus, ADC_VOLTS, 0);
  adc.encoder = convert(motor.angle, TWO_PI / 4096.0f, 0);
  return adc;
}

static void advance(const float duty[3], int step) {
  float mean = (duty[0] + duty[1] + duty[2]) / 3.0f;
  float alpha = (duty[0] - mean) * motor.bus;
  float beta = (duty[1] - duty[2]) * INV_SQRT3 * motor.bus;
  for (int part = 0; part < 2; part++) {
    const float dt = PERIOD / 2;
    float sine = sinf(motor.angle), cosine = cosf(motor.angle);
    float vd = alpha * cosine + beta * sine;
    float vq = beta * cosine - alpha * sine;
    float d = motor.d, q = motor.q, speed = motor.speed;
    motor.d =
        d + dt * (vd - RESISTANCE * d + speed * INDUCTANCE * q) / INDUCTANCE;
    motor.q = q + dt * (vq - RESISTANCE * q - speed * (INDUCTANCE * d + FLUX)) /
                      INDUCTANCE;
    float torque =
        1.5f * POLE_PAIRS * FLUX * q - loadTorque(step) - 1e-5f * speed;
    motor.speed = speed + dt * POLE_PAIRS * torque / INERTIA;
    float angle = motor.angle + dt * speed;
    if (angle >= TWO_PI)
      angle -= TWO_PI;
    if (angle < 0)
      angle += TWO_PI;
    motor.angle = angle;
  }
  // The supply sags under load, and has a ripple.
  motor.bus = 24.0f - 0.1f * fabsf(motor.q) + (step % 100 < 50 ? 0.2f : -0.2f);
}

// Converters quantise, so single steps differ between any two builds; the
// means of a window are what a user would compare.

typedef struct {
  float speed, estimate, current, winding, effort;
  int count;
} Window;

static void record(Window *w, const Controller *c) {
  w->speed += motor.speed;
  w->estimate += c->observer.speed;
  w->current += motor.q;
  w->winding += c->winding;
  w->effort += fabsf(c->duty[0] - 0.5f) + fabsf(c->duty[1] - 0.5f) +
               fabsf(c->duty[2] - 0.5f);
  w->count++;
}

static void report(Window *w) {
  float n = (float)w->count;
  printf("%.7g %.7g %.7g %.7g %.7g\n", w->speed / n, w->estimate / n,
         w->current / n, w->winding / n, w->effort / n);
  *w = (Window){0};
}

int main(void) {
  static Controller controller;
  Window window = {0};
  reset(&controller);
  for (int step = 0; step < STEPS; step++) {
    Samples adc = sample();
    kernel(&controller, &adc, wantedSpeed(step));
    advance(controller.duty, step);
    record(&window, &controller);
    if (window.count == 100)
      report(&window);
  }
  return 0;
}
