// The bounds are proven from samples, by two theorems, Bernstein's and Ehlich
// and Zeller's:
//
// - If f is at most M inside an ellipse around a segment, whose half axes sum
// to
//   Rho half segments, then a polynomial of degree N is within
//   2 M / (Rho - 1) / Rho^N of it.
// - A polynomial of degree N is at most 1 / cos(pi N / 2 K) times the largest
// of
//   its values at the K + 1 Chebyshev extrema.
//
// So the error of a fit is such a polynomial but for a tail, and can hide only
// that much between samples. The host's libm is trusted to 2^-45.

#include "numeric/Approximation.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <tuple>

namespace taffo {
namespace {

using std::numbers::pi;

constexpr unsigned SamplesPerRipple = 6;
constexpr unsigned MostSamples = 1024;
/// Samples vouch for a quarter as many degrees, with a margin of 8%.
constexpr unsigned SamplesPerDegree = 4;
/// The share of the sampled error that the tail should stay under.
constexpr double TailShare = 0x1p-7;
constexpr unsigned MostRadii = 24;
constexpr size_t MostRemembered = 4096;

/// Chebyshev points of [Lo, Hi], one of them moved to zero if that is inside.
std::vector<double> interpolationPoints(double Lo, double Hi, unsigned Degree) {
  std::vector<double> Points(Degree + 1);
  for (unsigned I = 0; I <= Degree; ++I)
    Points[I] = std::midpoint(Lo, Hi) -
                (Hi - Lo) / 2 * std::cos(pi * (I + 0.5) / (Degree + 1));
  if (Lo <= 0 && Hi >= 0) {
    auto Nearest = std::ranges::min_element(
        Points, {}, [](double Point) { return std::abs(Point); });
    // Coming first, it makes the constant term exact.
    *Nearest = Points.front();
    Points.front() = 0;
  }
  return Points;
}

/// The monomial coefficients of the polynomial through the given points.
std::vector<double> interpolate(const std::vector<double> &Points,
                                std::vector<double> Values) {
  size_t Count = Points.size();
  for (size_t Order = 1; Order < Count; ++Order)
    for (size_t I = Count - 1; I >= Order; --I)
      Values[I] = (Values[I] - Values[I - 1]) / (Points[I] - Points[I - Order]);
  for (size_t Point = Count - 1; Point-- > 0;)
    for (size_t I = Point; I + 1 < Count; ++I)
      Values[I] -= Points[Point] * Values[I + 1];
  return Values;
}

/// By how much a polynomial can exceed its samples.
double overshoot(unsigned Degree, unsigned Samples) {
  return Degree < 2 ? 1 : 1 / std::cos(pi * Degree / (2 * Samples));
}

/// A polynomial for Function(Node + T * Width), where T is from Lo to Hi.
struct Piece {
  RealFunction Function;
  double Node;
  double Width;
  double Lo;
  double Hi;
  std::vector<double> Terms{};

  unsigned Samples = 0;
  /// The extremes of those samples.
  double Miss = 0;
  double Slope = 0;
  std::vector<double> Peaks{};
  Interval Values = Interval::empty();

  double at(double T) const { return Function(Node + T * Width); }
  unsigned degree() const { return Terms.size() - 1; }
  void sample(unsigned Count);
  double strayBetweenSamples() const;
};

void Piece::sample(unsigned Count) {
  Samples = Count;
  Peaks.resize(Terms.size());
  for (unsigned I = 0; I <= Samples; ++I) {
    double T = std::lerp(Lo, Hi, (1 - std::cos(pi * I / Samples)) / 2);
    double Sum = 0;
    double Derivative = 0;
    for (unsigned Power = Terms.size(); Power-- > 0;) {
      Derivative = Derivative * T + Sum;
      Sum = Sum * T + Terms[Power];
      Peaks[Power] = std::max(Peaks[Power], std::abs(Sum));
    }
    double Off = std::abs(Sum - at(T));
    Miss = std::isnan(Off) ? Infinity : std::max(Miss, Off);
    Slope = std::max(Slope, std::abs(Derivative));
    Values = Values.join(Interval::point(Sum));
  }
}

/// The lesser of what the theorem and the curvature allow.
double Piece::strayBetweenSamples() const {
  double Curvature = 0;
  for (unsigned Power = degree(); Power >= 2; --Power)
    Curvature = Curvature * std::max(-Lo, Hi) +
                Power * (Power - 1) * std::abs(Terms[Power]);
  double Spacing = (Hi - Lo) * pi / (2 * Samples);
  return std::min(Curvature * Spacing * Spacing / 8,
                  (Values.hi() - Values.lo()) / 2 *
                      (overshoot(degree(), Samples) - 1));
}

/// How far a function is from a polynomial, and its derivative in T from that
/// polynomial's.
struct Tail {
  double Size = Infinity;
  double Slope = Infinity;
};

/// Tries discs around \p Each until the tail is under \p Wanted. \p Reach is
/// the radius in half segments; what served one segment mostly serves the next.
Tail tailOf(const Piece &Each, const Envelope &Growth, double Wanted,
            double &Reach) {
  double Half = (Each.Hi - Each.Lo) / 2;
  double Centre = Each.Node + std::midpoint(Each.Lo, Each.Hi) * Each.Width;
  unsigned Degree = Each.Samples / SamplesPerDegree;
  Tail Best;
  auto Try = [&](double Radius) {
    double Rho = Radius + std::sqrt(Radius * Radius - 1);
    double Size = 2 * Growth(Centre, Radius * Half * Each.Width) / (Rho - 1) /
                  std::pow(Rho, Degree);
    if (!(Size < Best.Size))
      return false;
    // By Markov's inequality for each term of the tail.
    Best = {Size, Size * (Degree + 1) * (Degree + 1) * Rho * (Rho + 1) /
                      ((Rho - 1) * (Rho - 1) * Half)};
    Reach = Radius;
    return true;
  };
  Try(Reach);
  for (int Power = -4; Power <= 0 && Best.Size > Wanted; ++Power)
    Try(1 + std::ldexp(1.0, Power));
  // Farther is better until a singularity or the function's growth says no.
  double Factor = 2;
  for (unsigned Count = 0;
       Count < MostRadii && Factor > 1.02 && Best.Size > Wanted; ++Count)
    if (!Try(Reach * Factor))
      Factor = std::sqrt(Factor);
  return Best;
}

std::vector<Piece> piecesOf(RealFunction Function, const Segments &Where,
                            unsigned Degree) {
  std::vector<Piece> Pieces;
  double Width = std::ldexp(1.0, Where.WidthExponent);
  for (int64_t I = 0, Count = Where.count(); I < Count; ++I) {
    double Node = Where.Origin + static_cast<double>(Where.first() + I) * Width;
    double Lo = std::max(-0.5, (Where.Domain.lo() - Node) / Width);
    double Hi = std::min(0.5, (Where.Domain.hi() - Node) / Width);
    // A sliver at either end would make the fit ill-conditioned.
    if (Hi - Lo < 0.125) {
      Lo = I == 0 && Count > 1 ? Lo : Hi - 0.125;
      Hi = Lo + 0.125;
    }
    Piece &New = Pieces.emplace_back(Piece{Function, Node, Width, Lo, Hi});
    std::vector<double> Points = interpolationPoints(Lo, Hi, Degree);
    std::vector<double> Values(Points.size());
    std::ranges::transform(Points, Values.begin(),
                           [&](double T) { return New.at(T); });
    New.Terms = interpolate(Points, Values);
    New.sample(SamplesPerRipple * (Degree + 1));
  }
  return Pieces;
}

void include(Approximation &Result, const Piece &Each, Tail Rest) {
  unsigned Vouched = Each.Samples / SamplesPerDegree;
  double Near = (Each.Miss + Rest.Size) * overshoot(Vouched, Each.Samples);
  Result.Error = std::max(Result.Error, Near + Rest.Size);
  double Slope = Each.Slope * overshoot(Each.degree() - 1, Each.Samples) +
                 Near * Vouched * Vouched * 2 / (Each.Hi - Each.Lo) +
                 Rest.Slope;
  Result.Slope = std::max(Result.Slope, Slope / Each.Width);
  Interval Values = Each.Values.widenedBy(Each.strayBetweenSamples());
  Result.Values = Result.Values.join(Values);
  for (unsigned Power = 0; Power <= Each.degree(); ++Power) {
    Result.Coefficients[Power].push_back(Each.Terms[Power]);
    double Peak = Power == 0
                      ? Values.magnitude()
                      : Each.Peaks[Power] *
                            overshoot(Each.degree() - Power, Each.Samples);
    Result.Peaks[Power] =
        std::max({Result.Peaks[Power], Peak, std::abs(Each.Terms[Power])});
  }
}

Approximation fit(RealFunction Function, const Envelope &Growth,
                  const Segments &Where, unsigned Degree) {
  Approximation Result;
  Result.Coefficients.resize(Degree + 1);
  Result.Peaks.resize(Degree + 1);
  std::vector<Piece> Pieces = piecesOf(Function, Where, Degree);
  double Wanted = 0;
  for (const Piece &Each : Pieces)
    Wanted = std::max({Wanted, Each.Miss * TailShare, Each.Peaks[0] * 0x1p-42});
  double Reach = 2;
  for (Piece &Each : Pieces) {
    Tail Rest = tailOf(Each, Growth, Wanted, Reach);
    while (Rest.Size > Wanted && std::isfinite(Rest.Size) &&
           Each.Samples < MostSamples) {
      Each.sample(2 * Each.Samples);
      Rest = tailOf(Each, Growth, Wanted, Reach);
    }
    include(Result, Each, Rest);
  }
  Result.Error += Result.Peaks[0] * 0x1p-45;
  // Rounded coefficients make partial sums that are a little larger.
  for (unsigned Power = 1; Power <= Degree; ++Power)
    Result.Peaks[Power] *= 1.01;
  return Result;
}

/// \p Clearance is the distance from the disc to the nearest singularity.
double ifClear(double Clearance, double Bound) {
  return Clearance > 0 ? Bound : Infinity;
}

double boundOnDisc(MathFunction Function, double Centre, double Radius) {
  using enum MathFunction;
  double Far = std::abs(Centre) + Radius, Left = Centre - Radius;
  double FromI = std::hypot(Centre, 1) - Radius;
  RealFunction At = unaryOf(Function);
  switch (Function) {
  case Sqrt:
  case Cbrt:
    return ifClear(std::abs(Centre) - Radius, At(Far));
  case Exp:
  case Exp2:
  case Exp10:
    return At(Centre + Radius);
  case Expm1:
    return std::min(std::exp(Centre + Radius) + 1, At(Far));
  case Log:
  case Log2:
  case Log10:
    return ifClear(Left, std::max(At(Far), -At(Left)) +
                             At(std::exp(std::asin(Radius / Centre))));
  case Log1p:
    return boundOnDisc(Log, Centre + 1, Radius);
  case Sin:
  case Cos:
    return std::cosh(Radius);
  case Sinh:
  case Cosh:
    return At(Far);
  case Tan:
  case Tanh: {
    double Clearance =
        (Function == Tan ? pi / 2 - std::abs(std::remainder(Centre, pi))
                         : std::hypot(Centre, pi / 2)) -
        Radius;
    return ifClear(Clearance, 1 + pi / 2 / Clearance);
  }
  case Asin:
  case Atanh:
    return ifClear(1 - Far, At(Far));
  case Acos:
    return ifClear(1 - Far, pi);
  case Atan:
    return ifClear(FromI, pi / 2 + std::log1p(2 / FromI) / 2);
  case Asinh:
  case Acosh:
    return ifClear(Function == Asinh ? FromI : Left - 1,
                   pi + std::log1p(2 * Far));
  case Erf:
  case Erfc: {
    // Its value on the real axis, plus an integral straight up from there.
    double Nearest = std::max(std::abs(Centre) - Radius, 0.0);
    return (Function == Erf ? At(Far) : At(Left)) +
           2 * std::numbers::inv_sqrtpi * Radius *
               std::exp(Radius * Radius - Nearest * Nearest);
  }
  default:
    return Infinity;
  }
}

} // namespace

int64_t Segments::nodeNearest(double X) const {
  return static_cast<int64_t>(
      std::floor(std::ldexp(X - Origin, -WidthExponent) + 0.5));
}

Envelope envelopeOf(MathFunction Function) {
  return [Function](double Centre, double Radius) {
    return boundOnDisc(Function, Centre, Radius);
  };
}

Envelope overArgument(Envelope Whole) {
  // The largest value is on the rim.
  return [Whole = std::move(Whole)](double Centre, double Radius) {
    return Whole(Centre, Radius) / std::abs(std::abs(Centre) - Radius);
  };
}

std::shared_ptr<const Approximation> approximate(RealFunction Function,
                                                 const Envelope &Growth,
                                                 const Segments &Where,
                                                 unsigned Degree) {
  // The search for formats prices the same calls over and over. A fit depends
  // on its key alone, so remembering it changes no result.
  using Key = std::tuple<uintptr_t, double, double, double, int, unsigned>;
  thread_local std::map<Key, std::shared_ptr<const Approximation>> Remembered;
  if (Remembered.size() > MostRemembered)
    Remembered.clear();
  auto &Known = Remembered[{reinterpret_cast<uintptr_t>(Function),
                            Where.Domain.lo(), Where.Domain.hi(), Where.Origin,
                            Where.WidthExponent, Degree}];
  if (!Known)
    Known =
        std::make_shared<Approximation>(fit(Function, Growth, Where, Degree));
  return Known;
}

} // namespace taffo
