// The ranges of integers and the lengths of loops. LLVM's analyses stop at
// parameters and loads; this one goes on through calls, slots and annotations.

#ifndef TAFFO_GRAPH_INTEGERRANGES_H
#define TAFFO_GRAPH_INTEGERRANGES_H

#include "memory/AnnotatedSlots.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/ConstantRange.h"

namespace llvm {
class Loop;
class SCEV;
} // namespace llvm

namespace taffo {

/// How often something repeats.
struct Count {
  /// Never exceeded.
  double Bound = 1;
  /// A low estimate where the count is not a constant.
  double Likely = 1;

  /// No machine runs for this long.
  static constexpr double Countless = 0x1p64;
  static Count unknown() { return {Countless, 16}; }

  Count operator*(Count Other) const {
    return {std::min(Bound * Other.Bound, Countless), Likely * Other.Likely};
  }
  Count operator+(Count Other) const {
    return {std::min(Bound + Other.Bound, Countless), Likely + Other.Likely};
  }
};

class IntegerRanges {
public:
  /// An annotation's claim that has to be checked at run time.
  struct Fact {
    const Part *Of;
    Interval Range;
  };

  IntegerRanges(const Program &Whole, const Seeds &Annotations,
                const Cells &Memory, llvm::ArrayRef<PartList> SlotParts,
                bool TrustsAnnotations = true)
      : Whole(Whole), Annotations(Annotations), Memory(Memory),
        SlotParts(SlotParts), TrustsAnnotations(TrustsAnnotations) {}

  /// Refined by the branches that lead to \p U.
  llvm::ConstantRange at(const llvm::Use &U);
  llvm::ConstantRange of(const llvm::SCEV *Expression, llvm::Function &In);
  /// How often the body of \p L runs each time that the loop is entered.
  Count trips(const llvm::Loop &L);

  /// The claims that narrowed some answer so far, by the value concerned.
  const llvm::MapVector<llvm::Value *, Fact> &factsUsed() const { return Used; }

private:
  llvm::ConstantRange of(llvm::Value *V);
  llvm::ConstantRange ofOpaque(llvm::Value *V);
  llvm::ConstantRange ofInstruction(llvm::Instruction &I);
  llvm::ConstantRange ofSlot(SlotId Id);
  llvm::ConstantRange ofOperation(const llvm::SCEV *Expression,
                                  llvm::Function &In);
  std::optional<Fact> factAbout(llvm::Value &V) const;
  double tripsUntilLimit(const llvm::Loop &L);
  Count countTrips(const llvm::Loop &L);

  const Program &Whole;
  const Seeds &Annotations;
  const Cells &Memory;
  llvm::ArrayRef<PartList> SlotParts;
  bool TrustsAnnotations;
  /// An answer that is being worked out stands as "anything" meanwhile.
  llvm::DenseMap<const llvm::SCEV *, llvm::ConstantRange> Expressions;
  llvm::DenseMap<SlotId, llvm::ConstantRange> Slots;
  llvm::DenseMap<const llvm::Loop *, Count> Trips;
  llvm::MapVector<llvm::Value *, Fact> Used;
  unsigned Depth = 0;
};

Interval toInterval(const llvm::ConstantRange &Range, bool Signed);
/// The integers of \p Bits bits that lie in \p Range.
llvm::ConstantRange toIntegers(Interval Range, unsigned Bits, bool Signed);

} // namespace taffo

#endif // TAFFO_GRAPH_INTEGERRANGES_H
