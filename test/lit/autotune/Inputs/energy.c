// Changes an array in place, so a second run after a first would show.

#include <assert.h>
#include <math.h>
#include <taffo.h>

float energy(float *state TAFFO_FINAL(-4, 4), const float *input, float gain,
             int count TAFFO_RANGE(0, 1024), _Bool squares) {
  assert(count != 13);
  float sum TAFFO_TARGET(sum) = 0;
  for (int i = 0; i < count; i++) {
    float x = gain * input[i];
    state[i] = 0.25f * state[i] + 0.3f * gain;
    sum += squares ? 0.7f * x * x + 0.2f * x * input[i] : fabsf(x);
  }
  return sum;
}
