#include "pid.h"

static float Integral TAFFO_FINAL(-1, 1);

static float clamp(float Value) {
  return Value < -1 ? -1 : Value > 1 ? 1 : Value;
}

float stepController(float Error) {
  Integral = clamp(Integral + 0.002f * Error);
  return clamp(0.02f * Error + Integral);
}
