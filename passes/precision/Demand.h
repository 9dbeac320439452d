// How precisely to hold each value so that its guards seldom fail. It rests on
// estimates, and so decides only speed, unless underflow is unchecked.

#ifndef TAFFO_PRECISION_DEMAND_H
#define TAFFO_PRECISION_DEMAND_H

#include "precision/Typical.h"

#include <climits>

namespace taffo {

/// Whether a value has to keep its leading bits however small it gets.
enum class Relative : uint8_t {
  No,
  /// Terms of a sum that may cancel: the last level of products that keeps its
  /// bits, and the level after it. Further back, float has lost them too.
  InLastTerm,
  InTerm,
  /// Only until it is stored. Beyond a cancellation, or the square under a
  /// root, what memory holds is good enough.
  InRegisters,
  /// For a square root.
  ForRoot,
  /// For a divisor.
  ForQuotient,
  /// For a logarithm, which is asked about the tiniest numbers of all.
  ForLogarithm,
};

struct Demand {
  /// The error that it may get without a bias, and the error with one.
  double Noise = Infinity;
  double Bias = Infinity;
  Relative Leading = Relative::No;
  /// Whether the program would notice any change in its bits.
  bool NeedsIeee = false;
  /// It is always a multiple of 2^-Grain.
  int Grain = NoGrain;
  /// Set only to spend an error budget: the most fraction bits that it gets,
  /// and an error that a product or a call may make whatever Noise says.
  int MostFraction = INT_MAX;
  double Tolerance = 0;
  /// The error with which the guards after it would seldom fail. Formats keep
  /// these bits where that costs little.
  double Aim = Infinity;

  bool operator==(const Demand &) const = default;

  static constexpr int NoGrain = INT_MAX;
};

/// Whether the source's own arithmetic holds node \p Id without rounding.
bool isShort(const Graph &Flow, const Ranges &Proven, const Demand &Needs,
             NodeId Id);

/// Indexed by node.
std::vector<Demand> findDemands(const Graph &Flow, const Subject &From,
                                const Ranges &Proven,
                                llvm::ArrayRef<Typical> Sizes,
                                const Requirements &Required,
                                const Board &Profile);

/// Whether \p Comparison was one of roots. Its sides need twice the bits.
bool comparesSquares(const Node &Comparison);
inline constexpr llvm::StringLiteral SquaresKind = "taffo.squares";

} // namespace taffo

#endif // TAFFO_PRECISION_DEMAND_H
