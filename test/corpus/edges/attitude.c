// A quaternion filter that normalises three vectors without testing their
// lengths. Must convert unguarded.

#include "common.h"

static float Q[4] ANN("scalar(range(-1, 1) final)") = {1, 0, 0, 0};

static void normalise(float *V, int Size) {
  float Square = 0;
  for (int I = 0; I < Size; ++I)
    Square += V[I] * V[I];
  float Inverse = 1 / sqrtf(Square);
  for (int I = 0; I < Size; ++I)
    V[I] *= Inverse;
}

KERNEL static void kernel(const float *Rate, const float *Force) {
  float W = Q[0], X = Q[1], Y = Q[2], Z = Q[3];
  float Change[4] = {-X * Rate[0] - Y * Rate[1] - Z * Rate[2],
                     W * Rate[0] + Y * Rate[2] - Z * Rate[1],
                     W * Rate[1] - X * Rate[2] + Z * Rate[0],
                     W * Rate[2] + X * Rate[1] - Y * Rate[0]};
  if (Force[0] != 0 || Force[1] != 0 || Force[2] != 0) {
    float Up[3] = {Force[0], Force[1], Force[2]};
    normalise(Up, 3);
    float A = 2 * (X * Z - W * Y) - Up[0], B = 2 * (W * X + Y * Z) - Up[1];
    float C = 1 - 2 * (X * X + Y * Y) - Up[2];
    float Slope[4] = {X * B - Y * A, Z * A + W * B - 2 * X * C,
                      Z * B - W * A - 2 * Y * C, X * A + Y * B};
    normalise(Slope, 4);
    for (int I = 0; I < 4; ++I)
      Change[I] -= 0.2F * Slope[I];
  }
  float Next[4];
  for (int I = 0; I < 4; ++I)
    Next[I] = Q[I] + 0.005F * Change[I];
  normalise(Next, 4);
  for (int I = 0; I < 4; ++I)
    Q[I] = Next[I];
}

int main(void) {
  for (int Step = 0; Step < 200; ++Step) {
    float Rate[3] ANN("scalar(range(-8, 8))");
    float Force[3] ANN("scalar(range(-40, 40))");
    for (int I = 0; I < 3; ++I) {
      Rate[I] = hidden(uniform(-0.5F, 1));
      Force[I] = hidden(uniform(-1, 1) + 4.0F * (float)I);
    }
    kernel(Rate, Force);
    printf("%.7g %.7g %.7g %.7g\n", Q[0], Q[1], Q[2], Q[3]);
  }
}
