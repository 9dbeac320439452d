/* Heater PID with a filtered derivative and back-calculation anti-windup, in a
 * closed loop with a first-order thermal model. Tests clamps with early
 * returns, an integrator with small increments and state carried from call to
 * call. */
#include <stdint.h>
#include <stdio.h>

#define ANN(s) __attribute__((annotate(s)))

static volatile uint32_t seed = 91256u;
static uint32_t rng;

static float uniform(float lo, float hi) {
  rng = rng * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(rng >> 8) / 16777216.0f);
}

#define DT 0.05f
#define STEPS 2400

typedef struct {
  float kp, ki, kd, kaw;
} pid_gains;

typedef struct {
  float integral;
  float prev_meas;
  float deriv;
  int primed;
} pid_state;

static const pid_gains gains = {4.0f, 0.6f, 1.5f, 0.8f};

static float clamp(float v, float lo, float hi) {
  if (v < lo)
    return lo;
  if (v > hi)
    return hi;
  return v;
}

__attribute__((noinline)) float kernel(pid_state *s, const pid_gains *g,
                                       float setpoint, float meas) {
  if (!s->primed) {
    s->prev_meas = meas;
    s->primed = 1;
  }
  float err ANN("scalar()") = setpoint - meas;
  float slope ANN("scalar()") = (meas - s->prev_meas) / DT;
  s->deriv += 0.1 * (slope - s->deriv);
  s->prev_meas = meas;

  float raw ANN("scalar()") = g->kp * err + s->integral - g->kd * s->deriv;
  float duty ANN("scalar()") = clamp(raw, 0.0f, 100.0f);
  s->integral += (g->ki * err + g->kaw * (duty - raw)) * DT;
  s->integral = clamp(s->integral, -100.0f, 100.0f);
  return duty;
}

int main(void) {
  pid_state pid ANN(
      "struct[scalar(range(-200, 200) final), scalar(range(0, 200) final),"
      "scalar(range(-50, 50) final), void]") = {0, 0, 0, 0};
  float temp ANN("scalar(range(0, 200) final)") = 22.0f;

  rng = seed;
  for (int i = 0; i < STEPS; i++) {
    float setpoint ANN("scalar(range(0, 150))") = i < 1000   ? 120.0f
                                                  : i < 1700 ? 60.0f
                                                             : 90.0f;
    float meas ANN("scalar(range(0, 200))") = temp + uniform(-0.05f, 0.05f);
    float duty ANN("target('duty') scalar()") =
        kernel(&pid, &gains, setpoint, meas);
    temp += (22.0f + 1.6f * duty - temp) * (DT / 12.0f);
    if (i % 40 == 0)
      printf("%.9g %.9g\n", temp, duty);
  }
  return 0;
}
