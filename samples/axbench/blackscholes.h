// The price of a European option, by Black and Scholes.

#ifndef SAMPLES_AXBENCH_BLACKSCHOLES_H
#define SAMPLES_AXBENCH_BLACKSCHOLES_H

#include "../common/sample.h"

typedef struct {
  real spot, strike, rate, volatility, years;
  int isPut;
} Option;

#define OPTION_RANGES                                                          \
  ANNOTATE("struct[scalar(range(40, 120)), scalar(range(30, 150)), "           \
           "scalar(range(0.02, 0.1)), scalar(range(0.15, 0.65)), "             \
           "scalar(range(0.25, 1)), void]")

static inline void makeOptions(Option *options, int count) {
  for (int i = 0; i < count; i++) {
    real spot = uniform(40, 120);
    options[i].spot = spot;
    options[i].strike = spot * uniform(R(0.85), R(1.15));
    options[i].rate = uniform(R(0.02), R(0.1));
    options[i].volatility = uniform(R(0.15), R(0.65));
    options[i].years = uniform(R(0.25), 1);
    options[i].isPut = (int)(randomBits() % 2);
  }
}

/// The normal distribution's integral, by Abramowitz and Stegun's 26.2.17.
static inline real normalBelow(real x) {
  real density = R(0.3989422804) * MATH(exp)(R(-0.5) * x * x);
  real t = 1 / (1 + R(0.2316419) * MATH(fabs)(x));
  real series = R(1.330274429) * t - R(1.821255978);
  series = (series * t + R(1.781477937)) * t - R(0.356563782);
  series = (series * t + R(0.319381530)) * t;
  real tail = density * series;
  return x < 0 ? tail : 1 - tail;
}

static inline real priceOf(const Option *option) {
  real spread = option->volatility * MATH(sqrt)(option->years);
  real drift = option->rate + R(0.5) * option->volatility * option->volatility;
  real d1 = (MATH(log)(option->spot / option->strike) + drift * option->years) /
            spread;
  real n1 = normalBelow(d1), n2 = normalBelow(d1 - spread);
  real discounted = option->strike * MATH(exp)(-option->rate * option->years);
  if (option->isPut)
    return discounted * (1 - n2) - option->spot * (1 - n1);
  return option->spot * n1 - discounted * n2;
}

#endif // SAMPLES_AXBENCH_BLACKSCHOLES_H
