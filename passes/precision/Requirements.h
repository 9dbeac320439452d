// How many bits each value has to keep, from what is done with it later. This
// uses no estimate: the guards rest on it.
//
// A value keeps about the source's bits, unless all its uses show that fewer
// are enough.

#ifndef TAFFO_PRECISION_REQUIREMENTS_H
#define TAFFO_PRECISION_REQUIREMENTS_H

#include "ranges/Ranges.h"

namespace taffo {

/// From the least demanding use to the most.
enum class Purpose : uint8_t {
  /// It is unused, or the user has consented to its error.
  None,
  /// It leaves the program as it is.
  Result,
  /// It is only multiplied, divided or rooted on its way to a result.
  Factor,
  /// It may cancel or be magnified later, as the source's rounding of it would.
  Operand,
  /// It is added or tested, and the source may do that without any rounding.
  Term,
  /// It multiplies state that is fed back, so its error moves a pole.
  Coefficient,
};

struct Requirement {
  Purpose For = Purpose::None;
  /// Whether it needs a double's precision, and not only a float's.
  bool IsDouble = false;
  /// Whether that is for the sake of a result in double, and not only because a
  /// sum of doubles may cancel before it becomes a float.
  bool LeadsToDouble = false;
  /// Whether it must be precise by itself, however large its neighbours are.
  bool IsJudgedAlone = false;
  /// Whether it leads to a test or a cast, and whether that ends a loop which
  /// feeds it back.
  bool Decides = false;
  bool EndsLoop = false;
  bool KeepsSignOfZero = false;
  /// How often an error that always has the same sign may add up.
  double Repeats = 1;

  bool operator==(const Requirement &) const = default;
  Requirement join(const Requirement &Other) const;
};

class Requirements {
public:
  Requirements(const Graph &Flow, const Subject &From, const Ranges &Exact,
               const Board &Profile);

  /// What all the uses of a node require, and what one of them does.
  const Requirement &of(NodeId Id) const { return All[Id]; }
  Requirement at(NodeId Id, unsigned Index) const;

  /// The bits of a result, and those that are about as good as the source's.
  int resultBits(const Requirement &Asked) const;
  int sourceBits(const Requirement &Asked) const;
  /// Whether the value \p Of must have the very bits that it has in the source.
  bool needsEveryBit(const Requirement &Asked, NodeId Of) const;
  /// How many times a bias a value must be, so that its repeats do no harm.
  double leastPerBias(const Requirement &Asked) const;
  /// The bits that one rounding of \p Of has to leave.
  int bitsFor(const Requirement &Asked, NodeId Of) const;

  /// Whether the source may get \p Id from its inputs without any rounding.
  bool mayBeUnrounded(NodeId Id) const { return Unrounded[Id]; }
  /// Whether the user accepts the error of \p Id, by a budget or a type.
  bool isConsented(NodeId Id) const;
  /// Whether \p Id is held to a double's precision where that is asked for.
  bool isDouble(NodeId Id) const { return HasDoubleBits[Id]; }

private:
  void findUnrounded();
  Requirement ownOf(NodeId Id) const;
  Requirement ofDecision(NodeId Id) const;

  const Graph &Flow;
  const Subject &From;
  const Ranges &Exact;
  const Board &Profile;
  std::vector<Requirement> All;
  std::vector<bool> Unrounded, HasDoubleBits;
};

/// Whether the result of \p Each jumps as its first input passes some values.
bool isStepFunction(const Node &Each);
/// Whether \p Comparison only chooses between its operands, as a minimum does.
/// Near a tie it then can't matter which it takes.
bool onlyPicks(const Node &Comparison);
/// How often the error of one iteration of a head's cycles adds up in it.
Count repeatsAt(const Graph &Flow, const Ranges &Proven, NodeId Head);

} // namespace taffo

#endif // TAFFO_PRECISION_REQUIREMENTS_H
