// A constant-velocity Kalman filter; P starts at 1000 and settles under 1e-3.

#include "../common.h"

static float s[2] ANN("scalar(range(-1000, 1000) final)"),
    P[2][2] ANN("scalar(range(-2000, 2000) final)") = {{1000, 0}, {0, 1000}};

KERNEL void kernel(float z ANN("scalar(range(-1000, 1000))")) {
  const float dt = 0.01f;
  s[0] += dt * s[1];
  P[0][0] += dt * (P[1][0] + P[0][1] + dt * P[1][1]) + 1e-8f;
  P[0][1] += dt * P[1][1];
  P[1][0] += dt * P[1][1];
  P[1][1] += 1e-6f;
  float S = P[0][0] + 0.01f, K0 = P[0][0] / S, K1 = P[1][0] / S, y = z - s[0],
        a = P[0][0], b = P[0][1];
  s[0] += K0 * y;
  s[1] += K1 * y;
  P[0][0] -= K0 * a;
  P[0][1] -= K0 * b;
  P[1][0] -= K1 * a;
  P[1][1] -= K1 * b;
}

int main(void) {
  for (int i = 1; i <= 3000; i++) {
    kernel(0.005 * i + uniform(-0.17, 0.17));
    if (i % 300 == 0)
      printf("%.9g %.9g %.9g %.9g\n", s[0], s[1], P[0][0], P[1][1]);
  }
}
