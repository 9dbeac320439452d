// Holds a call through a tuner or a dispatcher against one of the float kernel.

#ifndef TEST_LIT_AUTOTUNE_INPUTS_BATCH_H
#define TEST_LIT_AUTOTUNE_INPUTS_BATCH_H

#include <math.h>
#include <string.h>
#include <taffo/dispatch.h>

extern "C" float energy(float *State, const float *Input, float Gain, int Count,
                        bool Squares);
TAFFO_KERNEL(energy);

struct Batch {
  static constexpr int Count = 200;
  float State[Count];
  float Input[Count];
  float Gain = 1.5F;
  float Sum = 0;

  explicit Batch(float Size) {
    for (int I = 0; I < Count; ++I) {
      State[I] = static_cast<float>(I * 37 % 101 - 50) / 51;
      Input[I] = Size * State[I];
    }
  }

  /// "float" for float's very bits, "tuned" for others close to them, or "WRONG".
  template <class Kernel> const char *serve(Kernel &Through) {
    Batch Wanted = *this;
    Wanted.Sum = energy(Wanted.State, Input, Gain, Count, true);
    Sum = Through(State, Input, Gain, Count, true);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
    if (memcmp(this, &Wanted, sizeof Wanted) == 0)
      return "float";
    constexpr float Tolerance = 0x1p-16F;
    bool IsClose = fabsf(Sum - Wanted.Sum) <= Tolerance * Wanted.Sum;
    for (int I = 0; I < Count; ++I)
      IsClose &= __builtin_isnan(Wanted.State[I])
                     ? __builtin_isnan(State[I]) != 0
                     : fabsf(State[I] - Wanted.State[I]) <= Tolerance;
    return IsClose ? "tuned" : "WRONG";
  }
};

#endif // TEST_LIT_AUTOTUNE_INPUTS_BATCH_H
