// The autotuner's decisions, apart from its clocks and threads.

#ifndef TAFFO_RUNTIME_AUTOTUNE_POLICY_H
#define TAFFO_RUNTIME_AUTOTUNE_POLICY_H

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

namespace taffo::autotune {

/// The least power of \p Base that is at least \p X, which is above zero.
inline double powerAbove(double X, double Base) {
  double Exponent = std::round(std::log(X) / std::log(Base));
  double Nearest = std::pow(Base, Exponent);
  return Nearest >= X ? Nearest : std::pow(Base, Exponent + 1);
}

inline double powerBelow(double X, double Base) {
  double Exponent = std::round(std::log(X) / std::log(Base));
  double Nearest = std::pow(Base, Exponent);
  return Nearest <= X ? Nearest : std::pow(Base, Exponent - 1);
}

/// Widens a finite range to powers of \p Base. The end nearer to zero is worth
/// knowing, as for a divisor, but in a batch that reaches toward zero it is
/// chance, and would only split the class.
inline std::pair<double, double> roundOutward(double Lo, double Hi,
                                              double Base) {
  constexpr double WidestSpan = 100;
  double Largest = std::max(-Lo, Hi);
  if (Largest == 0)
    return {0, 0};
  double Far = powerAbove(Largest, Base);
  if (Lo < 0 && Hi > 0)
    return {-Far, Far};
  double Smallest = Hi > 0 ? Lo : -Hi;
  double Near = Smallest * std::max(Base, WidestSpan) >= Far
                    ? powerBelow(Smallest, Base)
                    : 0;
  return Hi > 0 ? std::pair(Near, Far) : std::pair(-Far, -Near);
}

/// When to make a version. Nothing tells how long a class will last, so it is
/// made once it would have paid for itself already. That never costs more than
/// twice what foresight would.
class Policy {
public:
  explicit Policy(double Patience) : Patience(Patience) {}

  /// For a class that has spent \p FloatSeconds in float so far.
  bool wouldHavePaid(double FloatSeconds) const {
    return FloatSeconds * Gain >= Patience * CompileSeconds;
  }
  void learnCompileTime(double Seconds) {
    CompileSeconds = (CompileSeconds + Seconds) / 2;
  }
  /// \p Share is the part of float's time that a version saved, if any.
  void learnGain(double Share) {
    // Other ranges may do better, so a class that lasts is always tried.
    constexpr double LeastGain = 0.01;
    Gain = std::max((Gain + std::max(Share, 0.0)) / 2, LeastGain);
  }

private:
  double Patience;
  double CompileSeconds = 0.1;
  double Gain = 0.5;
};

/// Times a version against float, on batches that they serve in turn.
class Trial {
public:
  static constexpr unsigned Rounds = 9;
  /// What a version's relative time must be under, for noise not to explain it.
  static constexpr double ToWin = 0.95;

  bool wantsVersion() const { return Counts[1] <= Counts[0]; }
  void add(bool IsVersion, double SecondsPerByte) {
    if (Counts[IsVersion] < Rounds)
      Times[IsVersion][Counts[IsVersion]++] = SecondsPerByte;
  }
  /// The version's median over float's, once both have had their rounds.
  std::optional<double> relativeTime() {
    if (Counts[0] < Rounds || Counts[1] < Rounds)
      return std::nullopt;
    for (auto &Each : Times)
      std::nth_element(Each.begin(), Each.begin() + Rounds / 2, Each.end());
    return Times[1][Rounds / 2] / Times[0][Rounds / 2];
  }

private:
  std::array<double, Rounds> Times[2]{};
  unsigned Counts[2] = {};
};

/// Whether a version has declined so often that its attempts cost more than its
/// successes save.
inline bool declinesTooOften(uint64_t Finished, uint64_t Declined) {
  constexpr uint64_t Enough = 8;
  return Declined >= Enough && 3 * Declined > Finished;
}

/// How many batches to send to float without finding their class, after
/// \p Streak in a row whose classes are float for good.
inline int batchesToSkip(uint64_t Streak, bool HasVersions) {
  constexpr uint64_t Most = 127, Hopeful = 16, Hopeless = 8;
  return static_cast<int>(
      std::min(HasVersions ? Streak / Hopeful : Streak * Hopeless, Most));
}

} // namespace taffo::autotune

#endif // TAFFO_RUNTIME_AUTOTUNE_POLICY_H
