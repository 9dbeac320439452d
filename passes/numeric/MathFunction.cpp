// Ranges come from the host's libm at the ends of each monotone piece, moved
// outward by more than its error.

#include "numeric/MathFunction.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace taffo {
namespace {

using std::numbers::pi;

struct Entry {
  std::string_view Name;
  /// Null for a function of two arguments.
  RealFunction Unary = nullptr;
  double DomainLo = -Infinity;
  double DomainHi = Infinity;
  double ImageLo = -Infinity;
  double ImageHi = Infinity;
};

/// Above pi, whether that was rounded to a float or to a double.
constexpr double PiAbove = 3.14159275;

/// In the order of MathFunction.
constexpr Entry Catalogue[] = {
    {"sqrt", ::sqrt, 0, Infinity, 0},
    {"cbrt", ::cbrt},
    {"hypot", nullptr, -Infinity, Infinity, 0},
    {"pow"},
    {"exp", ::exp, -Infinity, Infinity, 0},
    {"exp2", ::exp2, -Infinity, Infinity, 0},
    {"exp10", [](double X) { return std::pow(10.0, X); }, -Infinity, Infinity,
     0},
    {"expm1", ::expm1, -Infinity, Infinity, -1},
    {"log", ::log, 0},
    {"log2", ::log2, 0},
    {"log10", ::log10, 0},
    {"log1p", ::log1p, -1},
    {"sin", ::sin, -Infinity, Infinity, -1, 1},
    {"cos", ::cos, -Infinity, Infinity, -1, 1},
    {"tan", ::tan},
    {"asin", ::asin, -1, 1, -PiAbove / 2, PiAbove / 2},
    {"acos", ::acos, -1, 1, 0, PiAbove},
    {"atan", ::atan, -Infinity, Infinity, -PiAbove / 2, PiAbove / 2},
    {"atan2", nullptr, -Infinity, Infinity, -PiAbove, PiAbove},
    {"sinh", ::sinh},
    {"cosh", ::cosh, -Infinity, Infinity, 1},
    {"tanh", ::tanh, -Infinity, Infinity, -1, 1},
    {"asinh", ::asinh},
    {"acosh", ::acosh, 1, Infinity, 0},
    {"atanh", ::atanh, -1, 1},
    {"erf", ::erf, -Infinity, Infinity, -1, 1},
    {"erfc", ::erfc, -Infinity, Infinity, 0, 2},
    {"floor", ::floor},
    {"ceil", ::ceil},
    {"trunc", ::trunc},
    {"round", ::round},
    {"rint", ::rint},
    {"fmod"},
    {"copysign"},
};
static_assert(std::size(Catalogue) ==
              static_cast<size_t>(MathFunction::Copysign) + 1);

const Entry &entryOf(MathFunction Function) {
  return Catalogue[static_cast<size_t>(Function)];
}

/// Holds the true value of a libm result. Zero stays exact unless
/// \p MayUnderflow.
Interval around(double Y, bool MayUnderflow = false) {
  constexpr double Least = std::numeric_limits<double>::denorm_min();
  if (Y == 0 && !MayUnderflow)
    return Interval::point(0);
  if (std::isinf(Y))
    return Interval::point(Y).join(
        Interval::point(std::copysign(std::numeric_limits<double>::max(), Y)));
  double Margin = std::abs(Y) * 0x1p-49 + Least;
  return Interval::between(Y - Margin, Y + Margin);
}

Interval valueAt(MathFunction Function, double X) {
  double Y = entryOf(Function).Unary(X);
  bool IsExact = Function >= MathFunction::Floor || (X == 0 && Y == 1) ||
                 (Function == MathFunction::Sqrt && std::fma(Y, Y, -X) == 0);
  return IsExact ? Interval::point(Y) : around(Y, X != 0 && X != 1);
}

Interval atEnds(MathFunction Function, Interval X) {
  return valueAt(Function, X.lo()).join(valueAt(Function, X.hi()));
}

/// Whether \p X may hold \p Point plus a multiple of \p Period.
bool meetsPeriodically(Interval X, double Point, double Period) {
  double Slack = 0x1p-40 * (1 + X.magnitude());
  return std::ceil((X.lo() - Point) / Period - Slack) <=
         (X.hi() - Point) / Period + Slack;
}

Interval rangeOfPeriodic(MathFunction Function, Interval X) {
  if (!X.isFinite())
    return Interval::unknown();
  if (Function == MathFunction::Tan)
    return meetsPeriodically(X, pi / 2, pi) ? Interval::between(-1e19, 1e19)
                                            : atEnds(Function, X);
  double Peak = Function == MathFunction::Sin ? pi / 2 : 0;
  Interval Result = atEnds(Function, X);
  if (meetsPeriodically(X, Peak, 2 * pi))
    Result = Result.join(Interval::point(1));
  if (meetsPeriodically(X, Peak + pi, 2 * pi))
    Result = Result.join(Interval::point(-1));
  return Result;
}

/// For a base that is not negative, pow is monotone in each argument.
Interval powerOfPositive(Interval X, Interval Y) {
  Interval Result = Interval::empty();
  for (double Base : {X.lo(), X.hi()})
    for (double Power : {Y.lo(), Y.hi()}) {
      double Z = std::pow(std::abs(Base), Power);
      bool IsExact = Base == 0 || Base == 1 || Power == 0;
      Result = Result.join(IsExact ? Interval::point(Z) : around(Z, true));
    }
  return Result.meet(Interval::between(0, Infinity));
}

Interval rangeOfPower(Interval X, Interval Y) {
  Interval Positive = X.meet(Interval::between(0, Infinity));
  Interval Result =
      Positive.hasNumbers() ? powerOfPositive(Positive, Y) : Interval::empty();
  bool IsWhole = Y.isPoint() && Y.lo() == std::floor(Y.lo());
  // A zero may be negative, which matters only when it gives an infinity.
  if (X.lo() > 0 || (X.lo() == 0 && (Y.lo() >= 0 || !IsWhole)))
    return Result;
  Interval Size = powerOfPositive(-X.meet(Interval::between(-Infinity, 0)), Y);
  if (IsWhole)
    return Result.join(std::fmod(Y.lo(), 2) == 0 ? Size : -Size);
  if (std::ceil(Y.lo()) <= Y.hi() || std::isinf(X.lo()))
    Result = Result.join(Size).join(-Size);
  return Result.withNaN(true);
}

Interval rangeOfAtan2(Interval Y, Interval X) {
  // The cut lies along negative X, and a zero may have either sign.
  if (Y.contains(0) && X.lo() <= 0)
    return Interval::unbounded();
  Interval Result = Interval::empty();
  for (double Rise : {Y.lo(), Y.hi()})
    for (double Run : {X.lo(), X.hi()})
      Result = Result.join(around(std::atan2(Rise, Run), Rise != 0));
  return Result;
}

Interval rangeOfRemainder(Interval X, Interval Y) {
  double Limit = Y.magnitude();
  Interval Result =
      X.magnitude() < Y.leastMagnitude()
          ? X
          : X.join(Interval::point(0)).meet(Interval::between(-Limit, Limit));
  return Result.withNaN(!X.isFinite() || Y.contains(0));
}

Interval rangeOfBinary(MathFunction Function, Interval A, Interval B) {
  switch (Function) {
  case MathFunction::Hypot:
    return around(std::hypot(A.leastMagnitude(), B.leastMagnitude()))
        .join(around(std::hypot(A.magnitude(), B.magnitude())));
  case MathFunction::Pow:
    return rangeOfPower(A, B);
  case MathFunction::Atan2:
    return rangeOfAtan2(A, B);
  case MathFunction::Fmod:
    return rangeOfRemainder(A, B);
  default:
    return (B.hi() >= 0 ? A.absolute() : Interval::empty())
        .join(B.lo() <= 0 ? -A.absolute() : Interval::empty());
  }
}

Interval rangeOfUnary(MathFunction Function, Interval Argument) {
  Interval X = Argument.meet(domainOf(Function));
  if (!X.hasNumbers())
    return Interval::empty().withNaN(true);
  if (Function >= MathFunction::Sin && Function <= MathFunction::Tan)
    return rangeOfPeriodic(Function, X);
  return atEnds(Function, Function == MathFunction::Cosh ? X.absolute() : X)
      .withNaN(X != Argument);
}

} // namespace

std::optional<MathFunction> findMathFunction(std::string_view Name) {
  for (size_t I = 0; I < std::size(Catalogue); ++I) {
    std::string_view Known = Catalogue[I].Name;
    if (Name.starts_with(Known) &&
        (Name == Known || Name.substr(Known.size()) == "f"))
      return static_cast<MathFunction>(I);
  }
  if (Name == "nearbyint" || Name == "nearbyintf" || Name == "roundeven" ||
      Name == "roundevenf")
    return MathFunction::Rint;
  return std::nullopt;
}

std::string_view nameOf(MathFunction Function) {
  return entryOf(Function).Name;
}

unsigned arityOf(MathFunction Function) {
  return entryOf(Function).Unary ? 1 : 2;
}

RealFunction unaryOf(MathFunction Function) { return entryOf(Function).Unary; }

double evaluate(MathFunction Function, std::span<const double> Arguments) {
  switch (Function) {
  case MathFunction::Hypot:
    return std::hypot(Arguments[0], Arguments[1]);
  case MathFunction::Pow:
    return std::pow(Arguments[0], Arguments[1]);
  case MathFunction::Atan2:
    return std::atan2(Arguments[0], Arguments[1]);
  case MathFunction::Fmod:
    return std::fmod(Arguments[0], Arguments[1]);
  case MathFunction::Copysign:
    return std::copysign(Arguments[0], Arguments[1]);
  default:
    return entryOf(Function).Unary(Arguments[0]);
  }
}

Interval rangeOf(MathFunction Function, std::span<const Interval> Arguments) {
  if (std::ranges::any_of(Arguments, &Interval::isEmpty))
    return Interval::empty();
  bool MayBeNaN = std::ranges::any_of(Arguments, &Interval::mayBeNaN);
  // Some functions of two arguments give a number for a NaN, as pow(NaN, 0).
  auto Numbers = [](Interval X) {
    return X.hasNumbers() ? X.withNaN(false) : Interval::unbounded();
  };
  Interval Result =
      arityOf(Function) == 1
          ? rangeOfUnary(Function, Arguments[0].withNaN(false))
          : rangeOfBinary(Function, Numbers(Arguments[0]),
                          Arguments[1].mayBeNaN() &&
                                  Function == MathFunction::Copysign
                              ? Interval::unbounded()
                              : Numbers(Arguments[1]));
  return Result.meet(imageOf(Function)).withNaN(MayBeNaN || Result.mayBeNaN());
}

Interval domainOf(MathFunction Function) {
  return Interval::between(entryOf(Function).DomainLo,
                           entryOf(Function).DomainHi);
}

Interval imageOf(MathFunction Function) {
  return Interval::between(entryOf(Function).ImageLo,
                           entryOf(Function).ImageHi);
}

} // namespace taffo
