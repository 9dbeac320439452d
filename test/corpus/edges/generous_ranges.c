// Ranges thousands of times wider than the data, on inputs and on feedback.

#include "common.h"

KERNEL float kernel(float A, float B, float *State) {
  *State = 0.9F * *State + 0.1F * A;
  return A * B;
}

int main(void) {
  float State ANN("scalar(range(-1e7, 1e7) final)") = 0;
  for (int I = 0; I < 20; I++) {
    float A ANN("scalar(range(-3000, 3000))") = hidden(uniform(0, 0.2F));
    float B ANN("scalar(range(-3000, 3000))") = hidden(uniform(1, 7));
    float Product = kernel(A, B, &State);
    printf("%.9g %.9g\n", Product, State);
  }
}
