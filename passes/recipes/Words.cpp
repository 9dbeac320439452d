#include "recipes/Words.h"

#include <algorithm>
#include <bit>

namespace taffo::recipes {
namespace {

bool isPair(Word X) {
  return X.width() == 64 && !X.recipe().hasWideRegisters();
}

Word shiftBy(Op Does, Word X, Word By) {
  return binary(Does, X,
                resizeUnsigned(assume(By, 0, X.width() - 1), X.width()));
}

/// Some cores shift a pair of registers only through a library call.
Word shiftPairRight(Op Does, Word X, Word By) {
  By = assume(By, 0, 63);
  Word IsFar = less(By.like(31), By);
  Word Near = By & 31;
  Word High = highHalf(X);
  Word Moved = binary(Does, High, Near);
  Word Low = lshr(resize(X, 32), Near) | shl(shl(High, 1), 31 - Near);
  Word Fill = Does == Op::AShr ? signOf(High) : High.like(0);
  return joinHalves(select(IsFar, Fill, Moved), select(IsFar, Moved, Low));
}

Word shiftRight(Op Does, Word X, Word By) {
  if (By.isConstant()) {
    int Places = static_cast<int>(std::clamp<int64_t>(By.lo(), 0, 64));
    return Does == Op::AShr ? ashr(X, Places) : lshr(X, Places);
  }
  return isPair(X) ? shiftPairRight(Does, X, By) : shiftBy(Does, X, By);
}

Word upperPart(Word X, bool Signed) {
  return Signed ? ashr(X, 16) : lshr(X, 16);
}

Word lowerPart(Word X) { return X.unsignedHi() <= 0xffff ? X : X & 0xffff; }

/// The high word from four 16-bit products, none of whose sums can overflow.
Word highProductByParts(Factor A, Factor B) {
  Word AHigh = upperPart(A.Bits, A.Signed);
  Word BHigh = upperPart(B.Bits, B.Signed);
  Word ALow = lowerPart(A.Bits);
  Word BLow = lowerPart(B.Bits);
  Word Lowest = ALow * BLow;
  // LLVM knows the usual unsigned form, and would make a library call of it.
  if ((!A.Signed || A.Bits.lo() >= 0) && (!B.Signed || B.Bits.lo() >= 0) &&
      !B.Bits.isConstant())
    Lowest = ALow * B.Bits - shl(ALow * BHigh, 16);
  Word First = AHigh * BLow + lshr(Lowest, 16);
  if (BHigh.is(0))
    return upperPart(First, A.Signed);
  Word Second = ALow * BHigh + lowerPart(First);
  return AHigh * BHigh + upperPart(First, A.Signed) +
         upperPart(Second, B.Signed);
}

/// Instructions multiply two signed or two unsigned words, so a factor that is
/// not negative follows the other.
Word productStep(Op Does, Factor A, Factor B) {
  if (A.Bits.lo() >= 0)
    A.Signed = B.Signed;
  else if (B.Bits.lo() >= 0)
    B.Signed = A.Signed;
  return A.Bits.recipe().add(Does, Does == Op::MulWide ? 64 : 32,
                             {A.Bits, B.Bits}, A.Signed + 2 * B.Signed);
}

Table leadingZerosTable(int Bits) {
  Table::Column Counts{8, {}};
  for (unsigned Top = 0; Top < 1U << Bits; ++Top)
    Counts.Values.push_back(Bits - static_cast<int>(std::bit_width(Top | 1)));
  return {"leading zeros", 0, {Counts}};
}

/// Shifts \p X left by powers of two until at most \p Left of \p Span possible
/// leading zeros remain.
Normalized halveLeadingZeros(Normalized X, int Span, int Left) {
  while (Span > Left) {
    int Power =
        static_cast<int>(std::bit_width(static_cast<unsigned>(Span))) - 1;
    int Places = 1 << Power;
    Word Shift =
        Places == 1
            ? lshr(~X.Bits, 31)
            : shl(resizeUnsigned(isZero(lshr(X.Bits, 32 - Places)), 32), Power);
    X = {shl(X.Bits, Shift), X.Shift + Shift};
    Span = Places - 1;
  }
  return X;
}

/// Most values start in their top byte, which a table or three more tests
/// resolve. The rest take a detour first.
Normalized normalizeBySearch(Word X, int Least, int Most) {
  Recipe &Code = X.recipe();
  int Span = Most - Least;
  Normalized Result{shl(X, Least), X.like(0)};
  if (Span > 7) {
    Normalized Far =
        halveLeadingZeros({shl(Result.Bits, 8), X.like(8)}, Span - 8, 7);
    auto Near = Code.branch(isZero(lshr(Result.Bits, 24)), Odds::Seldom,
                            {Far.Bits, Far.Shift}, {Result.Bits, Result.Shift});
    Result = {Near[0], Near[1]};
    Span = 7;
  }
  // Two sizes of table serve every caller.
  int Bits = Span > 3 ? 8 : 4;
  if (Span > 1 && Code.maxTableRows() >= 1U << Bits &&
      Code.core().Cycles.TableLoad == 0) {
    Word Rest =
        Code.load(leadingZerosTable(Bits), lshr(Result.Bits, 32 - Bits))[0];
    Result = {shl(Result.Bits, Rest), Result.Shift + Rest};
  } else {
    Result = halveLeadingZeros(Result, Span, 0);
  }
  return {Result.Bits, Result.Shift + Least};
}

Normalized normalizePair(Word X) {
  Word High = highHalf(X);
  Word Low = resize(X, 32);
  Normalized Short = normalize(Low);
  Normalized Top = normalize(High);
  auto Words = X.recipe().branch(isZero(High), Odds::Seldom,
                                 {Short.Bits, Low.like(0), Short.Shift + 32},
                                 {Top.Bits | lshr(lshr(Low, 1), 31 - Top.Shift),
                                  shl(Low, Top.Shift), Top.Shift});
  return {joinHalves(Words[0], Words[1]), Words[2]};
}

} // namespace

Word operator*(Word A, Word B) {
  if (!isPair(A))
    return binary(Op::Mul, A, B);
  Word ALow = resize(A, 32);
  Word BLow = resize(B, 32);
  Word Cross = highHalf(A) * BLow + ALow * highHalf(B);
  return wideProduct({ALow, false}, {BLow, false}) +
         joinHalves(Cross, Cross.like(0));
}

Word assume(Word X, int64_t Lo, int64_t Hi) {
  auto Bits = [&](int64_t Value) {
    return llvm::APInt(64, Value, true).trunc(X.width());
  };
  return X.recipe().assume(
      X, llvm::ConstantRange::getNonEmpty(Bits(Lo), Bits(Hi) + 1));
}

Word resize(Word X, unsigned Width) {
  return X.recipe().add(Width < X.width() ? Op::Trunc : Op::SExt, Width, {X});
}

Word resizeUnsigned(Word X, unsigned Width) {
  return X.recipe().add(Width < X.width() ? Op::Trunc : Op::ZExt, Width, {X});
}

Word highHalf(Word X) {
  return resize(X.lo() < 0 && X.hi() >= 0 ? ashr(X, 32) : lshr(X, 32), 32);
}

Word joinHalves(Word High, Word Low) {
  return shl(resizeUnsigned(High, 64), 32) | resizeUnsigned(Low, 64);
}

Word shl(Word X, int By) {
  return By >= static_cast<int>(X.width()) ? X.like(0)
                                           : binary(Op::Shl, X, X.like(By));
}

Word lshr(Word X, int By) {
  return By >= static_cast<int>(X.width()) ? X.like(0)
                                           : binary(Op::LShr, X, X.like(By));
}

Word ashr(Word X, int By) {
  return binary(Op::AShr, X,
                X.like(std::min(By, static_cast<int>(X.width()) - 1)));
}

Word shl(Word X, Word By) {
  if (By.isConstant())
    return shl(X, static_cast<int>(std::clamp<int64_t>(By.lo(), 0, 64)));
  if (!isPair(X))
    return shiftBy(Op::Shl, X, By);
  By = assume(By, 0, 63);
  Word IsFar = less(By.like(31), By);
  Word Near = By & 31;
  Word Low = resize(X, 32);
  Word Moved = shl(Low, Near);
  Word High = shl(highHalf(X), Near) | lshr(lshr(Low, 1), 31 - Near);
  return joinHalves(select(IsFar, Moved, High),
                    select(IsFar, Low.like(0), Moved));
}

Word lshr(Word X, Word By) { return shiftRight(Op::LShr, X, By); }
Word ashr(Word X, Word By) { return shiftRight(Op::AShr, X, By); }

Word rescale(Word X, int Left, unsigned Width, Rounding Mode) {
  if (Left >= 0)
    return shl(resize(X, Width), Left);
  int Right = -Left;
  if (Mode == Rounding::Down)
    return resize(ashr(X, Right), Width);
  if (Right >= static_cast<int>(X.width()))
    return X.recipe().constant(Width, 0);
  if (isPair(X) && Right > 32)
    return rescale(highHalf(X), Left + 32, Width, Mode);
  int64_t Half = int64_t{1} << (Right - 1);
  if (X.hi() <= llvm::maxIntN(X.width()) - Half && !(isPair(X) && Width == 32))
    return resize(ashr(X + Half, Right), Width);
  Word Carry = lshr(isPair(X) ? resize(X, 32) : X, Right - 1);
  return resize(ashr(X, Right), Width) +
         resize(Carry.unsignedHi() > 1 ? Carry & 1 : Carry, Width);
}

Word magnitudeOf(Word X) {
  return X.hi() <= 0 ? -X : X.recipe().add(Op::Abs, X.width(), {X});
}

Word signOf(Word X) { return resize(ashr(X, 63), 32); }

Word withSign(Word X, Word Sign) {
  if (Sign.isConstant())
    return Sign.is(0) ? X : -X;
  Word Mask = resize(Sign, X.width());
  Word Result = (X ^ Mask) - Mask;
  return X.lo() >= 0 ? assume(Result, -X.hi(), X.hi()) : Result;
}

Word wideProduct(Factor A, Factor B) {
  if (A.Bits.recipe().hasWideMultiply())
    return productStep(Op::MulWide, A, B);
  return A.Bits.recipe().assume(joinHalves(highProduct(A, B), A.Bits * B.Bits),
                                productStep(Op::MulWide, A, B).step().Expected);
}

Word highProduct(Factor A, Factor B) {
  if (A.Bits.isConstant() ||
      (A.Bits.unsignedHi() <= 0xffff && B.Bits.unsignedHi() > 0xffff))
    std::swap(A, B);
  if (uint64_t Power = B.Bits.unsignedLo(); B.Bits.isConstant() &&
                                            std::has_single_bit(Power) &&
                                            (B.Bits.lo() > 0 || !B.Signed)) {
    int Right = 32 - std::countr_zero(Power);
    return A.Signed ? ashr(A.Bits, Right) : lshr(A.Bits, Right);
  }
  Word Instruction = productStep(Op::MulHigh, A, B);
  Recipe &Code = A.Bits.recipe();
  if (Code.hasWideMultiply())
    return Instruction;
  return Code.assume(highProductByParts(A, B), Instruction.step().Expected);
}

Word roughHighProduct(Factor A, Factor B) {
  if (A.Bits.recipe().hasWideMultiply())
    return highProduct(A, B);
  Word AHigh = upperPart(A.Bits, A.Signed);
  Word BHigh = upperPart(B.Bits, B.Signed);
  return AHigh * BHigh + upperPart(AHigh * lowerPart(B.Bits), A.Signed) +
         upperPart(lowerPart(A.Bits) * BHigh, B.Signed);
}

double roughProductError(const Recipe &Code) {
  return Code.hasWideMultiply() ? 1 : 3;
}

Normalized normalize(Word X) {
  Recipe &Code = X.recipe();
  int Width = static_cast<int>(X.width());
  uint64_t Smallest = std::max<uint64_t>(X.unsignedLo(), 1);
  uint64_t Largest = std::max(X.unsignedHi(), Smallest);
  int Least = Width - static_cast<int>(std::bit_width(Largest));
  int Most = Width - static_cast<int>(std::bit_width(Smallest));
  Normalized Result;
  if (Least == Most) {
    Result = {shl(X, Least), Code.constant(32, Least)};
  } else if (isPair(X)) {
    Result = normalizePair(X);
  } else if (Code.core().Cycles.LeadingZeros > 0 || Width == 64) {
    Word Shift = resize(Code.add(Op::LeadingZeros, Width, {X}), 32);
    Result = {shl(X, Shift), Shift};
  } else {
    Result = normalizeBySearch(X, Least, Most);
  }
  return {assume(Result.Bits, llvm::minIntN(Width), -1),
          assume(Result.Shift, Least, Most)};
}

} // namespace taffo::recipes
