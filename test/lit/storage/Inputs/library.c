// Kernels whose callers, and so whose arrays, are out of sight.

#include "inputs.h"

void filter(const float *signal RANGE(-1, 1), const float *taps RANGE(-1, 1),
            float *result, int count RANGE(0, 4096), int length RANGE(0, 512)) {
  for (int i = 0; i < count; i++) {
    float sum = 0;
    for (int k = 0; k < length; k++)
      sum += signal[i + k] * taps[k];
    result[i] = sum;
  }
}

/// Uses every other column of b.
void multiply(const float (*a)[12] RANGE(-1, 1),
              const float (*b)[24] RANGE(-1, 1), float (*product)[12]) {
  for (int i = 0; i < 12; i++)
    for (int j = 0; j < 12; j++) {
      float sum = 0;
#pragma nounroll
      for (int k = 0; k < 12; k++)
        sum += a[i][k] * b[k][2 * j];
      product[i][j] = sum;
    }
}

/// Uses only the weights that the mask selects.
void weigh(const float *weights RANGE(-1, 1), const char *mask, float *result) {
  for (int i = 0; i < 32; i++) {
    float sum = 0;
    for (int k = 0; k < 32; k++)
      if (mask[k])
        sum += weights[k] * (float)i;
    result[i] = sum;
  }
}
