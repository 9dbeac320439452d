#include "filter.h"

static float State TAFFO_FINAL(-2, 2);

float smooth(float Sample) { return State = blend(State, Sample); }
