// The state that the stages of the search for a plan share.

#ifndef TAFFO_CHOOSE_SEARCH_H
#define TAFFO_CHOOSE_SEARCH_H

#include "estimate/Frequency.h"
#include "estimate/Steps.h"
#include "precision/Demand.h"

namespace taffo {

/// The kinds of format, from the cheapest to the most tolerant.
enum class Width : uint8_t { Narrow, Wide, Scaled, Ieee };

/// Nodes that must have one format: a cell with its loads and stores, or a
/// function's result with its calls. Most nodes are a class of their own.
struct Class {
  llvm::SmallVector<NodeId, 1> Members;
  bool IsCell = false;
  /// For a cell or an annotated variable, which maxBits limits.
  bool IsVariable = false;
  std::optional<Format> Forced;
  /// Whether a guard would fail too often after its rounding to one word.
  bool WantsTwoWords = false;
  /// For a cell: whether its words keep a bit for the tag of an escape.
  bool MayBeTagged = false;

  /// All that its format has to hold.
  Interval Range = Interval::empty();
  /// The strictest of its members'.
  Demand Needs;

  Width Kind = Width::Narrow;
  Obstacle Why = Obstacle::None;
  NodeId Blamed = 0;

  /// Leaves it in the source's type for good, because of node \p At.
  void pin(Obstacle Cause, NodeId At) {
    if (Why == Obstacle::None) {
      Why = Cause;
      Blamed = At;
    }
    Kind = Width::Ieee;
  }
};

struct Search {
  const Graph &Flow;
  const Subject &From;
  const Board &Profile;
  const StepPrices &Prices;
  const Frequencies &Runs;
  const Requirements &Required;
  std::vector<Typical> Sizes{};
  std::vector<Demand> Needs{};
  std::vector<Class> Classes{};
  std::vector<unsigned> ClassIndex{};

  Class &classOf(NodeId Id) { return Classes[ClassIndex[Id]]; }
  const Class &classOf(NodeId Id) const { return Classes[ClassIndex[Id]]; }
  /// The bits of the class's format, when it has kind \p Kind.
  unsigned bitsOf(const Class &Each, Width Kind) const {
    if (Kind == Width::Wide)
      return 64;
    return Each.IsVariable ? std::min(Profile.MaxBits, 32U) : 32;
  }
  /// The finest format of that kind for the class's range.
  Format finestFormat(const Class &Each, Width Kind) const;
  /// Why \p Id stays float, if no format is precise enough.
  Obstacle lackOfBits(NodeId Id) const {
    return Required.of(Id).IsDouble ? Obstacle::Precise : Obstacle::Starved;
  }
};

/// The finest format for \p Range that leaves room for rounding errors.
Format fitWithRoom(Interval Range, unsigned Bits);

/// Forms the classes, and pins those that can never be converted.
void formClasses(Search &State, const Ranges &Proven);
/// Widens the classes' ranges to \p Proven, and gives each the cheapest kind
/// that is precise enough.
void chooseKinds(Search &State, const Ranges &Proven);
/// Places the binary points so that the frequent operations need no shifts.
std::vector<Step> chooseFormats(const Search &State, const Ranges &Proven);
/// Completes \p Steps with the operands' formats and the roundings.
void chooseOperands(const Search &State, const Ranges &Proven,
                    llvm::MutableArrayRef<Step> Steps);
/// The nodes from whose ranges that of \p Id follows.
llvm::SmallVector<NodeId> groundsOf(const Graph &Flow, const Ranges &Proven,
                                    NodeId Id);
/// Pins the classes that are quicker as they are. Returns whether there were
/// any.
bool pinWhatDoesNotPay(Search &State, const Ranges &Proven,
                       llvm::ArrayRef<Step> Steps, llvm::ArrayRef<Price> Own);

} // namespace taffo

#endif // TAFFO_CHOOSE_SEARCH_H
