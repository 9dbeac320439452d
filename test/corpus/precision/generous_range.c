// A heading from gravity and a field: normalise, cross, normalise. The
// reciprocal root has a true but cautious range, which must not cost the result
// its digits.

#include "../common.h"

ANN("scalar(range(0, 1000))") static float rsqrt(float x) {
  union {
    float real;
    uint32_t bits;
  } u = {x};
  u.bits = 0x5f376000u - u.bits / 2;
  return u.real * (1.5f - 0.5f * x * u.real * u.real);
}

static void unit(const float *v, float *to) {
  float k = rsqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
  to[0] = k * v[0], to[1] = k * v[1], to[2] = k * v[2];
}

static void cross(const float *a, const float *b, float *to) {
  to[0] = a[1] * b[2] - a[2] * b[1], to[1] = a[2] * b[0] - a[0] * b[2],
  to[2] = a[0] * b[1] - a[1] * b[0];
}

static float gravity[3] ANN("scalar(range(-16, 16))"),
    field[3] ANN("scalar(range(-4900, 4900))"), north[3];

KERNEL void kernel(void) {
  float down[3], side[3], east[3];
  unit(gravity, down);
  cross(down, field, side);
  unit(side, east);
  cross(east, down, north);
}

int main(void) {
  for (int i = 0; i < 100; i++) {
    for (int k = 0; k < 3; k++) {
      gravity[k] = (int16_t)((k == 2) * 2048 + readAdc() / 100) / 2048.f;
      field[k] = (int16_t)((k == 0) * 200 + readAdc() / 1000) * 0.149f;
    }
    kernel();
    printf("%.9g %.9g %.9g\n", north[0], north[1], north[2]);
  }
}
