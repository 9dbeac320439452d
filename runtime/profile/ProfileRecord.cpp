// What an instrumented program calls with each value.

#include "profile/Lock.h"

using namespace taffo::profile;

extern "C" void __taffo_profile_record(Tally *Site, double Value) {
  constexpr int FractionBits = 52, Bias = 1023, NonFinite = 2047;
  uint64_t Magnitude = bitsOf(Value) & INT64_MAX;
  auto Exponent = static_cast<int>(Magnitude >> FractionBits);
  TallyLock Held(*Site);
  if (Magnitude == 0)
    Site->Flags |= Tally::SawZero;
  else if (Exponent == NonFinite)
    Site->Flags |= Tally::SawNonFinite;
  else
    Site->add({1, Value, Value, numberOf(Magnitude), numberOf(Magnitude),
               Exponent - Bias,
               static_cast<uint32_t>((Exponent - Bias) * (Exponent - Bias)), 0,
               0});
}
