#include "memory/Offsets.h"

#include <algorithm>
#include <numeric>

namespace taffo {
namespace {

/// Gives equal sets equal members, so that a fixpoint is recognised.
Offsets normalised(Offsets O) {
  if (O.hasWindow() && O.Period != 0 && O.End - O.Begin >= O.Period)
    O = {O.First, 0, 0, 0, std::gcd(O.Period, O.Stride)};
  if (!O.hasWindow()) {
    O.First = O.Period ? wrap(O.First, O.Period) : O.First;
    return O;
  }
  int64_t Phase = wrap(O.First - O.Begin, O.Stride);
  if (O.Period != 0) {
    int64_t Length = O.End - O.Begin;
    O.Begin = wrap(O.Begin, O.Period);
    O.End = O.Begin + Length;
  }
  O.First = O.Begin + Phase;
  return O;
}

/// Whether two runs of bytes meet, when each repeats every \p Period bytes.
bool meet(int64_t A, int64_t LengthA, int64_t B, int64_t LengthB,
          int64_t Period) {
  if (Period == 0)
    return A < B + LengthB && B < A + LengthA;
  return wrap(B - A, Period) < LengthA || wrap(A - B, Period) < LengthB;
}

/// From the first byte of \p R to its last, in one period.
int64_t extent(const Region &R) {
  const Offsets &O = R.At;
  if (!O.hasWindow())
    return R.Bytes;
  return std::max<int64_t>(O.End - 1 - O.First, 0) / O.Stride * O.Stride +
         R.Bytes;
}

int64_t commonStep(const Offsets &A, const Offsets &B) {
  return std::gcd(std::gcd(A.Period, A.Stride), std::gcd(B.Period, B.Stride));
}

} // namespace

int64_t wrap(int64_t Offset, int64_t Period) {
  return (Offset % Period + Period) % Period;
}

Offsets Offsets::shifted(int64_t Bytes) const {
  Offsets Result = *this;
  Result.First += std::clamp(Bytes, -Endless, Endless);
  return normalised(Result);
}

Offsets Offsets::repeatedEvery(int64_t Bytes) const {
  Offsets Result = *this;
  Result.Period = std::gcd(Period, Bytes);
  return normalised(Result);
}

Offsets Offsets::steppedWithin(int64_t From, int64_t To, int64_t Step) const {
  if (hasWindow()) {
    From = std::min(From, Begin);
    To = std::max(To, End);
  }
  return normalised({First, From, To, std::gcd(Stride, Step), Period});
}

Offsets Offsets::join(const Offsets &Other) const {
  return normalised({First, 0, 0, 0,
                     std::gcd(commonStep(*this, Other), First - Other.First)});
}

bool Region::mayOverlap(const Region &Other) const {
  return meet(At.First, extent(*this), Other.At.First, extent(Other),
              std::gcd(At.Period, Other.At.Period)) &&
         meet(At.First, Bytes, Other.At.First, Other.Bytes,
              commonStep(At, Other.At));
}

bool Region::linesUpWith(const Region &Other) const {
  int64_t Step = commonStep(At, Other.At);
  int64_t Distance = At.First - Other.At.First;
  return Bytes == Other.Bytes &&
         (Step == 0 ? Distance == 0 : Step >= Bytes && Distance % Step == 0);
}

} // namespace taffo
