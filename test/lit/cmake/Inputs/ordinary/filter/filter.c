#include "filter.h"

static float State TAFFO_FINAL(-2, 2);

float smooth(float Sample) {
  for (int Pass = 0; Pass < 4; ++Pass)
    State = blend(State, Sample);
  return State;
}
