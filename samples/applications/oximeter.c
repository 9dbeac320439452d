// A wearable's vital signs: heart beats from an electrocardiogram, their
// variability and its spectrum, and blood oxygen from red and infrared light,
// with motion taken out by an adaptive filter.

#include "application.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#define SECONDS (16 * SCALE)
#define RATE 200
#define SMOOTHING 30
#define TAPS 8
#define BEATS 16
#define TONES 8

typedef struct {
  int16_t heart;
  uint16_t red, infrared;
  int16_t motion;
} Reading;

typedef struct {
  double b0, b1, b2, a1, a2;
} Section;

typedef struct {
  double s1 TAFFO_FINAL(-40, 40);
  double s2 TAFFO_FINAL(-40, 40);
} Delay;

typedef struct {
  Delay highPass, lowPass, notch;
  double recent[4];
  double squares[SMOOTHING];
  double energy TAFFO_FINAL(-1, 100);
  int next;
  double before, beforeThat;
  double signalLevel TAFFO_FINAL(0, 4);
  double noiseLevel TAFFO_FINAL(0, 4);
  int sinceBeat;
} Detector;

typedef struct {
  double weights[TAPS] TAFFO_FINAL(-4, 4);
  double motion[TAPS];
} Canceller;

typedef struct {
  double steady TAFFO_FINAL(1000, 65535);
  double pulseEnergy TAFFO_FINAL(0, 1);
  Canceller canceller;
} Channel;

typedef struct {
  Detector detector;
  Channel red, infrared;
  double intervals[BEATS] TAFFO_RANGE(0.2, 3);
  int beats;
} Monitor;

typedef struct {
  double pulse, deviation, successive, balance, oxygen, perfusion;
} Vitals;

static Section highPass, lowPass, notch;

enum Shape { Low, High, Stop };

static Section design(enum Shape shape, double hertz, double quality) {
  double angle = 2 * M_PI * hertz / RATE;
  double alpha = sin(angle) / (2 * quality), c = cos(angle);
  double a0 = 1 + alpha;
  Section s = {0, 0, 0, -2 * c / a0, (1 - alpha) / a0};
  switch (shape) {
  case Low:
    s.b1 = (1 - c) / a0;
    s.b0 = s.b2 = s.b1 / 2;
    break;
  case High:
    s.b1 = -(1 + c) / a0;
    s.b0 = s.b2 = -s.b1 / 2;
    break;
  case Stop:
    s.b1 = s.a1;
    s.b0 = s.b2 = 1 / a0;
    break;
  }
  return s;
}

static double filter(const Section *s, Delay *d, double x) {
  double y = s->b0 * x + d->s1;
  d->s1 = s->b1 * x - s->a1 * y + d->s2;
  d->s2 = s->b2 * x - s->a2 * y;
  return y;
}

// The slope, squared and averaged: it has one hump for each beat.
static double emphasise(Detector *d, double millivolts) {
  double x = filter(&notch, &d->notch, millivolts);
  x = filter(&highPass, &d->highPass, x);
  x = filter(&lowPass, &d->lowPass, x);
  double slope = (2 * x + d->recent[0] - d->recent[2] - 2 * d->recent[3]) / 8;
  for (int i = 3; i > 0; i--)
    d->recent[i] = d->recent[i - 1];
  d->recent[0] = x;

  double square = slope * slope;
  d->energy += square - d->squares[d->next];
  d->squares[d->next] = square;
  d->next = (d->next + 1) % SMOOTHING;
  return d->energy;
}

// Gives the samples since the last beat, or zero if this is no beat.
static int detect(Detector *d, double millivolts) {
  double level = emphasise(d, millivolts);
  double threshold = d->noiseLevel + 0.3 * (d->signalLevel - d->noiseLevel);
  bool rises = d->before <= threshold && level > threshold;
  bool peaks = d->before > d->beforeThat && d->before >= level;
  if (peaks && d->before > threshold)
    d->signalLevel = 0.125 * d->before + 0.875 * d->signalLevel;
  d->noiseLevel += 0.001 * (fmin(fabs(level), threshold) - d->noiseLevel);
  d->beforeThat = d->before;
  d->before = level;

  d->sinceBeat++;
  if (!rises || d->sinceBeat < RATE / 4)
    return 0;
  int interval = d->sinceBeat;
  d->sinceBeat = 0;
  return interval;
}

// Normalised least mean squares.
static double cancel(Canceller *c, double wanted, double motion) {
  memmove(c->motion + 1, c->motion, (TAPS - 1) * sizeof(double));
  c->motion[0] = motion;
  double guess = 0, power = 0.01;
  for (int i = 0; i < TAPS; i++) {
    guess += c->weights[i] * c->motion[i];
    power += c->motion[i] * c->motion[i];
  }
  double error = wanted - guess;
  double step = 0.01 * error / power;
  for (int i = 0; i < TAPS; i++)
    c->weights[i] += step * c->motion[i];
  return error;
}

static void absorb(Channel *c, double light TAFFO_RANGE(1000, 65535),
                   double motion) {
  c->steady += (light - c->steady) / 256;
  double relative TAFFO_RANGE(-0.5, 0.5) = light / c->steady - 1;
  double pulse = cancel(&c->canceller, relative, motion);
  c->pulseEnergy += (pulse * pulse - c->pulseEnergy) / 400;
}

static double interpolate(const double (*table)[2], int rows, double x) {
  if (x <= table[0][0])
    return table[0][1];
  for (int i = 1; i < rows; i++)
    if (x < table[i][0]) {
      double share = (x - table[i - 1][0]) / (table[i][0] - table[i - 1][0]);
      return table[i - 1][1] + share * (table[i][1] - table[i - 1][1]);
    }
  return table[rows - 1][1];
}

static void measureOxygen(const Monitor *m, Vitals *v) {
  static const double curve[][2] = {{0.4, 100}, {0.6, 96}, {0.8, 90.5},
                                    {1.0, 85},  {1.5, 70}, {2.5, 35}};
  double red = sqrt(m->red.pulseEnergy),
         infrared = sqrt(m->infrared.pulseEnergy);
  v->perfusion = 100 * 2 * M_SQRT2 * infrared;
  v->oxygen = infrared > 1e-5 ? interpolate(curve, 6, red / infrared) : 0;
}

// The power of one tone in a series, by Goertzel's recurrence.
static double tone(const double *series, int n, double cycles) {
  double coefficient = 2 * cos(2 * M_PI * cycles / n);
  double s1 TAFFO_FINAL(-100, 100) = 0;
  double s2 = 0;
  for (int i = 0; i < n; i++) {
    double s0 = series[i] + coefficient * s1 - s2;
    s2 = s1;
    s1 = s0;
  }
  return s1 * s1 + s2 * s2 - coefficient * s1 * s2;
}

static double median(const double *values, int n) {
  double sorted[BEATS];
  for (int i = 0; i < n; i++) {
    int j = i;
    for (; j > 0 && sorted[j - 1] > values[i]; j--)
      sorted[j] = sorted[j - 1];
    sorted[j] = values[i];
  }
  return 0.5 * (sorted[(n - 1) / 2] + sorted[n / 2]);
}

static void measureRhythm(const Monitor *m, Vitals *v) {
  int n = m->beats < BEATS ? m->beats : BEATS;
  if (n < 3)
    return;
  double mean = 0, squares = 0, steps = 0, centred[BEATS];
  for (int i = 0; i < n; i++)
    mean += m->intervals[i];
  mean /= n;
  for (int i = 0; i < n; i++) {
    centred[i] = m->intervals[i] - mean;
    squares += centred[i] * centred[i];
    if (i > 0)
      steps += pow(m->intervals[i] - m->intervals[i - 1], 2);
  }
  v->pulse = 60 / median(m->intervals, n);
  v->deviation = 1000 * sqrt(squares / (n - 1));
  v->successive = 1000 * sqrt(steps / (n - 1));

  double slow = 0, all = 1e-9;
  for (int k = 1; k <= TONES && 2 * k < n; k++) {
    double power = tone(centred, n, k);
    all += power;
    if (k <= 2)
      slow += power;
  }
  v->balance = slow / all;
}

KERNEL void kernel(Monitor *m, const Reading *readings, int count, Vitals *v) {
  for (int i = 0; i < count; i++) {
    double millivolts TAFFO_RANGE(-8, 8) = readings[i].heart / 4096.0;
    double motion TAFFO_RANGE(-2, 2) = readings[i].motion / 16384.0;
    int interval = detect(&m->detector, millivolts);
    if (interval > 0 && interval < 3 * RATE)
      m->intervals[m->beats++ % BEATS] = (double)interval / RATE;
    absorb(&m->red, readings[i].red, motion);
    absorb(&m->infrared, readings[i].infrared, motion);
  }
  measureRhythm(m, v);
  measureOxygen(m, v);
}

// A patient in whole numbers, so that every build sees the same readings.

typedef struct {
  int time, inBeat, length;
  uint32_t seed;
} Patient;

static int draw(Patient *p, int most) {
  p->seed = p->seed * 69069U + 1U;
  return (int)(p->seed >> 16) % (2 * most + 1) - most;
}

static int bump(int at, int centre, int width, int height) {
  int away = at > centre ? at - centre : centre - at;
  return away < width ? height * (width - away) / width : 0;
}

static int triangle(int time, int period, int height) {
  return bump(time % period, period / 2, period / 2, 2 * height) - height;
}

static Reading live(Patient *p) {
  if (++p->inBeat >= p->length) {
    p->inBeat = 0;
    p->length = 160 + triangle(p->time, 900, 12) + draw(p, 6);
  }
  int at = p->inBeat, sway = triangle(++p->time, 130, 5000);
  int volume = bump(at, 70, 40, 1000) + bump(at, 110, 30, 350);
  int heart = bump(at, 16, 9, 600) - bump(at, 40, 3, 500) +
              bump(at, 46, 6, 5200) - bump(at, 53, 4, 1100) +
              bump(at, 100, 18, 1200);
  Reading r;
  r.heart = (int16_t)(heart + triangle(p->time, 700, 800) +
                      triangle(p->time, 4, 200) + draw(p, 40));
  r.red =
      (uint16_t)(30000 - volume * (40 + p->time / 400 % 20) / 100 + sway / 40);
  r.infrared = (uint16_t)(42000 - volume + sway / 30);
  r.motion = (int16_t)(sway + draw(p, 200));
  return r;
}

int main(void) {
  static Monitor monitor;
  static Reading second[RATE];
  Patient patient = {0, 0, 160, 1};
  Vitals vitals = {0};
  highPass = design(High, 5, 0.707);
  lowPass = design(Low, 15, 0.707);
  notch = design(Stop, 50, 5);
  monitor.detector.signalLevel = 0.05;
  monitor.red.steady = 30000;
  monitor.infrared.steady = 42000;
  for (int s = 0; s < SECONDS; s++) {
    for (int i = 0; i < RATE; i++)
      second[i] = live(&patient);
    kernel(&monitor, second, RATE, &vitals);
    printf("%.7g %.7g %.7g %.7g %.7g %.7g\n", vitals.pulse, vitals.deviation,
           vitals.successive, vitals.balance, vitals.oxygen, vitals.perfusion);
  }
  return 0;
}
