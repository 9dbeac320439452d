// Products. For fixed point, several ways are built and the cheapest one that
// is accurate enough is kept.

#include "recipes/Real.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace taffo::recipes {
namespace {

/// A * B / 2^Right, wanted in Width bits.
struct Request {
  Word A;
  Word B;
  int Right;
  unsigned Width;
  Rounding Mode;
  /// The error that A and B already cause, in steps of the result.
  double Inherited = 0;

  double rounding(int Dropped) const {
    return Dropped <= 0 ? 0 : Mode == Rounding::Nearest ? 0.5 : 1;
  }
};

struct Attempt {
  Word Bits;
  /// In steps of the result.
  double Error;
};

/// The low 32 bits of a factor, if that is all of it.
Word compact(Word X) { return X.signedBits() <= 32 ? resize(X, 32) : X; }

bool productFitsWord(Word A, Word B) {
  return A.magnitude() * B.magnitude() <= INT32_MAX;
}

/// Shifts the factors left, as far as they have room, until the result is the
/// high word. A constant goes first, as it shifts for free.
Request raised(Request P) {
  for (Word *X : {&P.B, &P.A}) {
    int Left = std::min(32 - P.Right, 32 - static_cast<int>(X->signedBits()));
    if (Left > 0) {
      *X = shl(*X, Left);
      P.Right += Left;
    }
  }
  return P;
}

/// Drops the given numbers of low bits from the factors.
Request narrowed(Request P, int FromA, int FromB) {
  auto Drop = [&](Word &X, int Bits, double Other) {
    if (Bits <= 0)
      return;
    Word Short = rescale(X, -Bits, X.width(),
                         X.isConstant() ? Rounding::Nearest : P.Mode);
    double Lost =
        X.isConstant()
            ? static_cast<double>(std::abs((X - shl(Short, Bits)).lo()))
            : std::ldexp(P.rounding(Bits), Bits);
    P.Inherited += std::ldexp(Lost * Other, -P.Right);
    P.Right -= Bits;
    X = compact(Short);
  };
  Drop(P.B, FromB, P.A.magnitude());
  Drop(P.A, FromA, P.B.magnitude());
  return P;
}

/// One multiply instruction, where its low word holds all that is wanted.
Attempt byLowWord(const Request &P) {
  return {rescale(P.A * P.B, -P.Right, P.Width, P.Mode),
          P.Inherited + P.rounding(P.Right)};
}

Attempt byBothWords(const Request &P) {
  return {rescale(wideProduct({P.A}, {P.B}), -P.Right, P.Width, P.Mode),
          P.Inherited + P.rounding(P.Right)};
}

Attempt byHighWord(const Request &P) {
  return {rescale(highProduct({P.A}, {P.B}), 32 - P.Right, P.Width, P.Mode),
          P.Inherited + (P.Right > 32 ? P.rounding(P.Right)
                                      : std::ldexp(1.0, 32 - P.Right))};
}

/// Part of a factor: Bits * 2^Weight.
struct Piece {
  Factor Part;
  int Weight;

  double magnitude() const {
    return std::ldexp(Part.Signed ? Part.Bits.magnitude()
                                  : static_cast<double>(Part.Bits.unsignedHi()),
                      Weight);
  }
};

/// \p X in pieces of \p Bits bits.
llvm::SmallVector<Piece, 2> split(Word X, int Bits) {
  if (Bits == 32)
    return X.width() == 32
               ? llvm::SmallVector<Piece, 2>{{{X}, 0}}
               : llvm::SmallVector<Piece, 2>{{{resize(X, 32), false}, 0},
                                             {{highHalf(X)}, 32}};
  if (X.signedBits() <= 16 || X.unsignedHi() <= 0xffff)
    return {{{X, X.lo() < 0}, 0}};
  return {{{X & 0xffff, false}, 0}, {{ashr(X, 16), X.lo() < 0}, 16}};
}

/// Sums 16-bit products, leaving out those below a step. To round to nearest,
/// the terms with bits below the result are first summed with guard bits.
std::optional<Attempt> byShortPieces(const Request &P) {
  int Right = std::min(P.Right, 32);
  int Guard = P.Mode == Rounding::Nearest ? 4 : 0;
  Word Whole = P.A.like(0);
  Word Small = Whole;
  double Error = 0;
  double Omitted = 0;
  for (const Piece &A : split(P.A, 16))
    for (const Piece &B : split(P.B, 16)) {
      Word Term = A.Part.Bits * B.Part.Bits;
      int Left = A.Weight + B.Weight - Right;
      double Size = std::ldexp(A.magnitude() * B.magnitude(), -Right);
      if (Left >= 0) {
        Whole = Whole + shl(Term, Left);
      } else if (Size < 1 && A.Weight + B.Weight == 0) {
        Omitted = Size;
      } else if (Guard > 0 && -Left < Guard + 2) {
        return std::nullopt;
      } else {
        bool Signed = A.Part.Signed || B.Part.Signed;
        Small = Small + (Signed ? ashr(Term, -Left - Guard)
                                : lshr(Term, -Left - Guard));
        Error += std::ldexp(1.0, -Guard);
      }
    }
  if (Guard > 0) {
    // What is omitted averages a quarter of its bound.
    int64_t Mean = std::llround(std::ldexp(Omitted / 4, Guard));
    Small = rescale(Small + Mean, -Guard, 32, P.Mode);
    Error += 0.5;
  }
  return Attempt{rescale(Whole + Small, Right - P.Right, P.Width, P.Mode),
                 P.Inherited + std::ldexp(Error + Omitted, Right - P.Right) +
                     P.rounding(P.Right - Right)};
}

/// The same for a high word, where the two middle terms fit one word together
/// and so share their shift.
std::optional<Attempt> byJoinedPieces(const Request &P) {
  auto A = split(P.A, 16), B = split(P.B, 16);
  if (P.Right < 32 || A.size() + B.size() != 4 ||
      A[1].magnitude() * B[0].magnitude() +
              A[0].magnitude() * B[1].magnitude() >
          std::ldexp(INT32_MAX, 16))
    return std::nullopt;
  Word Middle =
      A[1].Part.Bits * B[0].Part.Bits + A[0].Part.Bits * B[1].Part.Bits;
  // Half a step, and the quarter that the lowest term averages.
  Word Carried = P.Mode == Rounding::Nearest ? ashr(ashr(Middle, 14) + 3, 2)
                                             : ashr(Middle, 16);
  Word High = Carried + A[1].Part.Bits * B[1].Part.Bits;
  return Attempt{
      rescale(High, 32 - P.Right, P.Width, P.Mode),
      P.Inherited +
          std::ldexp(P.Mode == Rounding::Nearest ? 1.25 : 2, 32 - P.Right) +
          P.rounding(P.Right - 32)};
}

/// Two one-word products, which leave room for about 21 bits of each factor.
std::optional<Attempt> byTwoPieces(Request P) {
  constexpr int Half = 11;
  int BitsA = static_cast<int>(P.A.signedBits());
  int BitsB = static_cast<int>(P.B.signedBits());
  int Low = 32 - std::min(BitsB, 32 - Half);
  P = narrowed(P, BitsA - 2 * Low, BitsB - (32 - Low));
  if (P.Right < Low || Low > 16)
    return std::nullopt;
  Word Sum = ashr(P.A, Low) * P.B + ashr((P.A & ((1 << Low) - 1)) * P.B, Low);
  return Attempt{rescale(Sum, Low - P.Right, P.Width, P.Mode),
                 P.Inherited + std::ldexp(1.0, Low - P.Right) +
                     P.rounding(P.Right - Low)};
}

/// Sums 32-bit products, for 64-bit factors.
Attempt byLongPieces(const Request &P, double Allowed) {
  Attempt Result{P.A.recipe().constant(P.Width, 0), P.Inherited};
  for (const Piece &A : split(P.A, 32))
    for (const Piece &B : split(P.B, 32)) {
      int Left = A.Weight + B.Weight - P.Right;
      double Size = std::ldexp(A.magnitude() * B.magnitude(), -P.Right);
      if (Size < std::max(Allowed / 4, P.rounding(1) / 2) && !A.Part.Signed &&
          !B.Part.Signed) {
        Result.Error += Size;
        continue;
      }
      Word Term = Left + 32 >= static_cast<int>(P.Width)
                      ? A.Part.Bits * B.Part.Bits
                      : wideProduct(A.Part, B.Part);
      Result.Error += P.rounding(-Left);
      if (Left < 0 && !A.Part.Signed && !B.Part.Signed) {
        Term = lshr(Term, 1);
        ++Left;
      }
      Result.Bits = Result.Bits + rescale(Term, Left, P.Width, P.Mode);
    }
  return Result;
}

/// The ways to multiply two 32-bit factors as they are.
void addPlainAttempts(const Request &P, std::vector<Attempt> &Attempts) {
  if (productFitsWord(P.A, P.B) || P.Right + static_cast<int>(P.Width) <= 32) {
    Attempts.push_back(byLowWord(P));
    return;
  }
  Attempts.push_back(byBothWords(P));
  Request High = raised(P);
  if (P.Mode == Rounding::Down || High.Right > 32)
    Attempts.push_back(byHighWord(High));
  else if (High.Right == 32)
    Attempts.push_back(byBothWords(High));
  if (P.A.recipe().hasWideMultiply() || (P.Width == 64 && P.Right < 32))
    return;
  for (const Request &Way : {P, High})
    for (auto *By : {byShortPieces, byJoinedPieces})
      if (std::optional<Attempt> Pieces = By(Way))
        Attempts.push_back(*Pieces);
}

/// The ways that give up low bits of 32-bit factors.
void addNarrowAttempts(const Request &P, double Tolerance,
                       std::vector<Attempt> &Attempts) {
  int BitsA = static_cast<int>(P.A.signedBits());
  int BitsB = static_cast<int>(P.B.signedBits());
  // Equal lengths lose least; but a constant may happen to round well.
  for (int Total : {33, 32, 31})
    for (int Skew : {0, 1, 2, 4}) {
      if (Skew > 0 && !P.B.isConstant())
        break;
      int KeptB = std::min(BitsB, std::max(Total / 2 - Skew, Total - BitsA));
      int FromA = BitsA - (Total - KeptB);
      // Most are far too coarse, and not worth building.
      if (FromA > 0 &&
          std::ldexp(P.B.magnitude(), FromA - P.Right - 1) > Tolerance)
        continue;
      Request Short = narrowed(P, FromA, BitsB - KeptB);
      if (productFitsWord(Short.A, Short.B))
        Attempts.push_back(byLowWord(Short));
    }
  if (P.B.isConstant() && P.Right > 32)
    addPlainAttempts(narrowed(P, 0, P.Right - 32), Attempts);
  if (P.A.recipe().hasWideMultiply())
    return;
  addPlainAttempts(narrowed(P, 0, BitsB - 16), Attempts);
  if (std::optional<Attempt> Pieces = byTwoPieces(P))
    Attempts.push_back(*Pieces);
}

/// \p Tolerance is in steps of the result.
Attempt cheapestProduct(Request P, double Tolerance) {
  Recipe &Code = P.A.recipe();
  std::vector<Attempt> Attempts;
  double Usual = P.rounding(P.Right);
  if (P.A.width() == 64 || P.B.width() == 64) {
    Attempts.push_back(byLongPieces(P, Tolerance));
    Usual = Attempts.front().Error;
    // One bit is spare for rounding up.
    int Kept = P.Mode == Rounding::Nearest || P.B.isConstant() ? 31 : 32;
    auto Excess = [&](Word X) {
      return X.width() == 64 ? static_cast<int>(X.signedBits()) - Kept : 0;
    };
    P = narrowed(P, Excess(P.A), Excess(P.B));
  } else if (!Code.hasWideMultiply() && P.Width == 32) {
    Usual *= 3.5;
  }
  addPlainAttempts(P, Attempts);
  if (Tolerance > Usual)
    addNarrowAttempts(P, Tolerance, Attempts);

  Attempt Best = Attempts.front();
  double BestCycles = Code.cyclesFor(Best.Bits);
  for (const Attempt &Other : Attempts) {
    if (Other.Error > std::max(Usual, Tolerance))
      continue;
    double Cycles = Code.cyclesFor(Other.Bits);
    if (std::pair(Cycles, Other.Error) < std::pair(BestCycles, Best.Error)) {
      Best = Other;
      BestCycles = Cycles;
    }
  }
  return Best;
}

/// A constant in as few bits as hold it; any other number as it is.
Real simplified(const Real &X) {
  if (!X.Bits.isConstant() || (X.Exponent && !X.Exponent.isConstant()) ||
      X.Bits.is(0) || !X.Range.isFinite())
    return X;
  int Fraction = X.Exponent ? ScaledBias - static_cast<int>(X.Exponent.lo())
                            : X.Form.Fraction;
  int Zeros = std::countr_zero(X.Bits.unsignedLo());
  return fixed(compact(ashr(X.Bits, Zeros)), Fraction - Zeros, X.Range,
               X.Error);
}

/// The product of two numbers, with what is known of it before rounding.
struct Factors {
  Real A;
  Real B;
  Interval Range;
  ErrorBound Error;
};

Real multiplyFixed(const Factors &F, Format To, Rounding Mode,
                   double Tolerance) {
  Request P{compact(F.A.Bits), compact(F.B.Bits),
            F.A.Form.Fraction + F.B.Form.Fraction - To.Fraction, To.Bits, Mode};
  if (P.B.is(1))
    return convert(fixed(P.A, P.Right + To.Fraction, F.Range, F.Error), To,
                   Mode);
  Attempt Best = cheapestProduct(P, Tolerance / To.step());
  ErrorBound Rounded{Best.Error * To.step(), 0};
  bool IsRoundedOnce = Best.Error <= P.rounding(1) && Tolerance == 0 &&
                       P.A.width() + P.B.width() == 64;
  bool KeepsSign = IsRoundedOnce || (P.A.lo() >= 0 && P.B.lo() >= 0);
  if (!KeepsSign && F.Range.lo() >= 0 && Best.Error > P.rounding(1) &&
      P.A.lo() > llvm::minIntN(P.A.width()) &&
      P.B.lo() > llvm::minIntN(P.B.width())) {
    // Pieces of negative factors could make a square slightly negative.
    return multiplyFixed({absolute(F.A), absolute(F.B), F.Range, F.Error}, To,
                         Mode, Tolerance);
  }
  return fixed(Best.Bits, To.Fraction,
               KeepsSign ? widened(F.Range, Rounded)
                         : F.Range.widenedBy(Rounded.Absolute),
               F.Error + Rounded);
}

/// A Scaled number times a 32-bit one, in fixed point: neither is normalized.
std::optional<Real> multiplyMixed(const Factors &F, Format To, Rounding Mode) {
  int Spare = 31 - ScaledBits;
  Word Wide = wideProduct({shl(F.A.Bits, Spare)}, {F.B.Bits});
  Word Right =
      (ScaledBias + Spare + F.B.Form.Fraction - To.Fraction) - F.A.Exponent;
  // A result that fits 32 bits never needs a shift to the left.
  if (To.Bits == 64 && Right.lo() < 0)
    return std::nullopt;
  Right = atLeast(atMost(Right, 63), 0);
  Word Bits = Mode == Rounding::Down
                  ? resize(ashr(Wide, Right), To.Bits)
                  : rescale(ashr(shl(Wide, 1), Right), -1, To.Bits, Mode);
  ErrorBound Rounded = roundingTo(To, Mode);
  return fixed(Bits, To.Fraction, widened(F.Range, Rounded), F.Error + Rounded);
}

/// With a signed high word, two mantissas need not be taken apart.
Real multiplyScaled(const Factors &F, Rounding Mode) {
  int Spare = 31 - ScaledBits;
  Factor A{shl(F.A.Bits, Spare)};
  Factor B{shl(F.B.Bits, Spare)};
  Word High = Mode == Rounding::Down
                  ? highProduct(A, B)
                  : rescale(wideProduct(A, B), -32, 32, Mode);
  if (F.Range.lo() >= 0)
    High = assume(High, 0, INT32_MAX);
  Word Carry = assume(lshr(magnitudeOf(High), ScaledBits), 0, 1);
  Word Mantissa = ashr(High, Carry);
  // Rounding a half to odd has no bias, and cannot carry again.
  if (Mode == Rounding::Nearest)
    Mantissa = Mantissa | (High & Carry);
  ErrorBound Rounded = roundingTo(Format::scaled(), Rounding::Down);
  return packScaled(
      F.Range.contains(0) ? isZero(High) : isZero(Carry).like(0), Mantissa,
      F.A.Exponent + F.B.Exponent + Carry + (32 - 2 * Spare - ScaledBias),
      widened(F.Range, Rounded), F.Error + Rounded);
}

Real multiplyFloating(const Factors &F, Format To, Rounding Mode) {
  Floating A = shorten(takeApart(F.A));
  Floating B = shorten(takeApart(F.B));
  Floating Product{A.IsZero | B.IsZero,
                   F.Range.lo() >= 0 ? A.Sign.like(0) : A.Sign ^ B.Sign,
                   A.Magnitude, A.Exponent + B.Exponent + 31};
  ErrorBound Cut;
  for (const Real *X : {&F.A, &F.B})
    Cut.Relative += X->Bits.signedBits() > 32 ? 0x1p-31 : 0;
  if (B.Magnitude.is(INT32_MIN)) {
    if (F.A.Form.isScaled()) {
      Product.Magnitude = lshr(A.Magnitude, 32 - ScaledBits);
      Product.Exponent = Product.Exponent + (32 - ScaledBits);
    }
  } else {
    Product.Magnitude =
        assume(roughHighProduct({A.Magnitude, false}, {B.Magnitude, false}),
               int64_t{1} << 30, UINT32_MAX);
    Product.Exponent = Product.Exponent + 1;
    Cut.Relative += roughProductError(F.A.recipe()) * 0x1p-30;
  }
  return assemble(Product, widened(F.Range, Cut), F.Error + Cut, To, Mode);
}

} // namespace

Real multiply(const Real &A, const Real &B, Format To, Rounding Mode,
              double Tolerance) {
  bool IsSquare = A.Bits.isSameAs(B.Bits) && A.Form == B.Form &&
                  A.Exponent.isSameAs(B.Exponent);
  Factors F{simplified(A), simplified(B),
            (IsSquare ? A.Range.squared() : A.Range * B.Range).withNaN(false),
            ErrorBound{times(A.Error.Absolute,
                             B.Range.magnitude() + B.Error.Absolute) +
                           times(B.Error.Absolute, A.Range.magnitude()),
                       A.Error.Relative + B.Error.Relative}};
  if (A.Bits.is(0) || B.Bits.is(0)) {
    Real Zero = constant(A.recipe(), 0, To);
    Zero.Error = F.Error;
    return Zero;
  }
  if (F.A.Bits.isConstant() || F.B.Form.isScaled())
    std::swap(F.A, F.B);
  if (F.A.Form.isFixed() && F.B.Form.isFixed()) {
    if (To.isFixed())
      return multiplyFixed(F, To, Mode, Tolerance);
    // One search for leading zeros beats two, unless a range decides one.
    if (!F.B.Bits.isConstant() && F.A.Form.Bits + F.B.Form.Bits == 64) {
      Format Exact = Format::fixed(64, F.A.Form.Fraction + F.B.Form.Fraction);
      Real Whole = convert(multiplyFixed(F, Exact, Mode, 0), To, Mode);
      Real Apart = multiplyFloating(F, To, Mode);
      // The choice depends on the limit on tables, which a price does not know.
      Whole.Error = Apart.Error;
      return Whole.cycles() <= Apart.cycles() ? Whole : Apart;
    }
  }
  if (F.A.Form.isScaled() && F.B.Form.isFixed() && F.B.Form.Bits == 32 &&
      To.isFixed() && F.Range.lo() > To.span().lo())
    if (std::optional<Real> Result = multiplyMixed(F, To, Mode))
      return *Result;
  if (F.A.Form.isScaled() && F.B.Form.isScaled() && To.isScaled() &&
      A.recipe().hasWideMultiply())
    return multiplyScaled(F, Mode);
  return multiplyFloating(F, To, Mode);
}

Real multiplyOrSaturate(const Real &A, const Real &B, Format To) {
  if (B.Form.isScaled() && !A.Form.isScaled())
    return multiplyOrSaturate(B, A, To);
  auto Generally = [&] {
    Real Whole = multiply(A, B, Format::scaled(), Rounding::Nearest);
    if (To.isScaled())
      return Whole;
    Interval Span = To.span() * Interval::point(1 - 0x1p-12);
    return convert(clamp(Whole, Span), To, Rounding::Nearest);
  };
  if (!A.Form.isScaled() || !B.Form.isFixed() || B.Form.Bits != 32 ||
      !To.isFixed() || To.Bits != 32 || B.Bits.isConstant())
    return Generally();
  // Both shifts depend on the exponent alone, and so leave a loop with it.
  int Spare = 31 - ScaledBits;
  Word Right =
      (ScaledBias + Spare + B.Form.Fraction - To.Fraction - 32) - A.Exponent;
  Word By = atLeast(atMost(Right, 31), 1);
  Word Left = atLeast(atMost(1 - Right, 31), 0);
  Word Raised = shl(B.Bits, Left);
  Word High = highProduct({shl(A.Bits, Spare)}, {Raised});
  // Even -1 overflows in a shift that had to be cut short.
  Word Overflows = ~equal(ashr(Raised, atMost(Left, 30)), B.Bits);
  Real Usual = fixed(ashr(High + shl(By.like(1), By - 1), By), To.Fraction,
                     Interval::unbounded(), {To.step(), 0});
  return select(Overflows, Generally(), Usual, Odds::Rare);
}

} // namespace taffo::recipes
