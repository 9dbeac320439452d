// The circular functions and their inverses.

#include "recipes/Elementary.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace taffo::recipes {
namespace {

using std::numbers::pi;

/// The count of half turns must fit a word.
constexpr double LargestAngle = 0x1p30;
const Format AngleFormat = Format::fixed(32, 29);

/// A quarter turn either way, and the slack of a rough count.
Interval nearZero() { return Interval::between(-1.625, 1.625); }

/// Measures the angle in turns, so that whole ones fall off the top of a word.
Real sineOfPhase(const Real &X, const Goal &Aim, bool IsCosine) {
  Real Turns = timesConstant(X, 1 / (2 * pi), Aim.Absolute / (2 * pi) / 4);
  int Left = 32 - Turns.Form.Fraction;
  Word Phase = rescale(Turns.Bits, Left, 32);
  Word Doubled = rescale(Turns.Bits, Left + 1, 32);
  // The distance to the nearest zero, in half turns. A complement is cheaper
  // than a negation, and exact at zero.
  Word Folded = X.recipe().add(Op::Fold, 32, ashr(Doubled, 1));
  Real Distance = fixed(IsCosine ? (1 << 30) - Folded : Folded, 31);
  Distance.Error = {2 * Turns.absoluteError() + 0x1p-30, 0};
  // Sine and cosine share a table only if their ranges agree.
  Distance.Range = Interval::between(0, 0.5);
  Real Size =
      follow({"sin", [](double H) { return std::sin(pi * H); },
              [](double, double Radius) { return std::cosh(pi * Radius); },
              IsCosine ? 0.5 : 0},
             Distance, Aim.Absolute * 0.75);
  // Near zero the floors may take it below, but never as far as minus one.
  return withSign(clamp(Size, Interval::between(-Infinity, 1)),
                  signOf(IsCosine ? Phase ^ Doubled : Phase));
}

/// \p X less \p Count quarter turns, which leaves it near zero.
Real withoutQuarters(const Real &X, Word Count) {
  Recipe &Code = X.recipe();
  // In one word, if that errs by less than the angle's own last bit.
  Real Quarter = constant(Code, pi / 2, Format::fixed(32, 30));
  double Error = Count.magnitude() * Quarter.Error.Absolute * 1.01;
  if (X.Form.isFixed() && X.Form.Bits == 32 && X.Form.Fraction <= 30 &&
      Error < X.Form.step() / 4)
    return fixed(rescale(X.Bits, 30 - X.Form.Fraction, 32) -
                     Count * Quarter.Bits,
                 30, nearZero(), {X.absoluteError() + Error, 0});
  Quarter = constant(Code, pi / 2, Format::fixed(64, 52));
  Quarter.Error.Absolute = 0x1p-53;
  Format Wide = formatFor(X.Range.absolute().widenedBy(4), 64);
  Wide.Fraction = std::min(Wide.Fraction, 60);
  return assume(subtract(X, multiply(fixed(Count, 0), Quarter, Wide), Wide),
                nearZero());
}

/// Measures from the nearest zero, so that a small result keeps its bits.
Real sineNearZeros(const Real &X, const Goal &Aim, bool IsCosine) {
  Real HalfTurns = timesConstant(X, 1 / pi, 0x1p-7);
  Word Count = rescale(HalfTurns.Bits, -HalfTurns.Form.Fraction, 32,
                       IsCosine ? Rounding::Down : Rounding::Nearest);
  Real Rest = withoutQuarters(X, shl(Count, 1) + (IsCosine ? 1 : 0));
  if (!IsCosine && (X.Form.isScaled() || X.Form.Fraction > Rest.Form.Fraction))
    Rest =
        select(isZero(Count), convert(assume(X, nearZero()), Format::scaled()),
               convert(Rest, Format::scaled()));
  Real Size = throughRatio(MathFunction::Sin, Rest, Aim);
  Word Sign = ashr(shl(Count, 31), 31);
  return withSign(Size, IsCosine ? ~Sign : Sign);
}

/// \p Angle where \p Test fails, and \p Offset less it where \p Test holds.
Real reflect(Word Test, double Offset, const Real &Angle) {
  if (Test.is(0))
    return Angle;
  Real Plain = convert(Angle, AngleFormat);
  return select(Test,
                subtract(constant(Angle.recipe(), Offset, AngleFormat), Plain,
                         AngleFormat),
                Plain);
}

/// \p Small where \p IsSmall holds, and otherwise \p Large, which is then at
/// least a half; both keep their leading bits.
Real smallOrLarge(Word IsSmall, const Real &Small, const Real &Large,
                  Format To) {
  return select(IsSmall, convert(Small, To),
                convert(withRelativeError(Large, 0.5), To));
}

/// A format that holds both without loss, or nearly so.
Format commonFormat(const Real &A, const Real &B) {
  if (A.Form.isScaled() || B.Form.isScaled())
    return Format::scaled();
  Format Finer = Format::fixed(std::max(A.Form.Bits, B.Form.Bits),
                               std::max(A.Form.Fraction, B.Form.Fraction));
  return Finer.span().contains(A.Range.join(B.Range).absolute())
             ? Finer
             : Format::scaled();
}

} // namespace

std::optional<Real> sine(const Real &X, const Goal &Aim, bool IsCosine) {
  if (!(X.Range.magnitude() <= LargestAngle))
    return std::nullopt;
  return Aim.KeepsSmall ? sineNearZeros(X, Aim, IsCosine)
                        : sineOfPhase(X, Aim, IsCosine);
}

std::optional<Real> tangent(const Real &X, const Goal &Aim) {
  std::optional<Real> Sine =
      evaluate(MathFunction::Sin, X, Aim.scaledPart(0.4));
  std::optional<Real> Cosine =
      evaluate(MathFunction::Cos, X, Aim.scaledPart(0.4));
  if (!Sine || !Cosine)
    return std::nullopt;
  return divide(*Sine, *Cosine, Aim.To);
}

Real arcSine(const Real &X, const Goal &Aim, bool IsCosine) {
  // Above a half, asin(x) is pi/2 - 2 asin(sqrt((1 - x) / 2)).
  Interval Lower = Interval::between(0, 0.5);
  Real Size = absolute(X);
  Word IsUpper = less(0.5, Size);
  Format Inner = Aim.KeepsSmall ? Format::scaled() : Format::fixed(32, 30);
  Real Gap =
      timesPowerOfTwo(assume(subtract(whole(X, 1), Size, X.Form), Lower), -1);
  Real Root = squareRoot(
      Gap,
      {Inner, 0, Aim.KeepsSmall ? Aim.Relative / 8 : Aim.Absolute / 3, false});
  Real Z = select(IsUpper, Root, convert(assume(Size, Lower), Inner));
  Z = assume(Z, Interval::between(0, 0.5 + 0x1p-6));
  Real Angle = Aim.KeepsSmall
                   ? throughRatio(MathFunction::Asin, Z, Aim.scaledPart(0.25))
                   : follow({"asin", ::asin, envelopeOf(MathFunction::Asin), 0},
                            Z, Aim.Absolute / 4);
  Real Single = convert(Angle, Format::fixed(32, 30));
  Real Twice = timesPowerOfTwo(Single, 1);
  Word Always = IsUpper.like(1);
  Word Sign = signOf(X.Bits);

  Real Large = IsCosine
                   ? select(IsUpper, reflect(isNegative(X.Bits), pi, Twice),
                            reflect(Always, pi / 2, withSign(Single, Sign)))
                   : select(IsUpper, reflect(Always, pi / 2, Twice),
                            convert(Single, AngleFormat));
  if (Aim.KeepsSmall)
    Large = IsCosine ? smallOrLarge(IsUpper & ~isNegative(X.Bits),
                                    timesPowerOfTwo(Angle, 1), Large, Aim.To)
                     : smallOrLarge(~IsUpper, Angle, Large, Aim.To);
  return IsCosine ? Large : withSign(Large, Sign);
}

Real arcTangent(const Real &Y, const Real &X, const Goal &Aim) {
  Format Common = commonFormat(Y, X);
  Real Rise = absolute(convert(Y, Common));
  Real Run = absolute(convert(X, Common));
  Word IsSteep = less(Run, Rise);
  Word IsBehind = isNegative(X.Bits);
  Real Lesser = select(IsSteep, Run, Rise);
  Real Greater = assume(
      select(IsSteep, Rise, Run),
      Interval::between(std::max(Rise.Range.lo(), Run.Range.lo()), Infinity));
  Interval Range = Interval::between(
      0,
      std::min(1.0, widened(Lesser.Range / Greater.Range, {0, 0x1p-20}).hi()));
  Real Slope =
      assume(divide(Lesser, Greater,
                    Aim.KeepsSmall ? Format::scaled() : formatFor(Range)),
             Range);
  Real Angle =
      Aim.KeepsSmall
          ? throughRatio(MathFunction::Atan, Slope, Aim.scaledPart(0.5))
          : follow({"atan", ::atan, envelopeOf(MathFunction::Atan), 0}, Slope,
                   Aim.Absolute * 0.75);
  Real Large = reflect(IsBehind, pi, reflect(IsSteep, pi / 2, Angle));
  if (Aim.KeepsSmall)
    Large = smallOrLarge(~(IsSteep | IsBehind), Angle, Large, Aim.To);
  return withSign(Large, signOf(Y.Bits));
}

} // namespace taffo::recipes
