// Emits the guards of converted code. Each is a branch to the float copy of the
// region at hand, so nothing after it ever sees a value that has failed.

#ifndef TAFFO_CONVERT_GUARDING_H
#define TAFFO_CONVERT_GUARDING_H

#include "convert/Conversion.h"

namespace taffo {

class Guarding {
public:
  Guarding(Conversion &State, Emitter &Out)
      : State(State), Flow(State.Flow), Out(Out), Builder(Out.Builder) {}

  /// The region of the code that is emitted next.
  RegionId Current = NoRegion;
  /// While this is set, guards fail only where it holds.
  llvm::Value *Enabled = nullptr;

  void require(llvm::Value *Holds);
  /// The converted node \p Id, which is tested if it comes from another region.
  Number take(NodeId Id);
  /// \p Word, or else the number in \p Range that it is the escape of, rounded.
  llvm::Value *roundEscape(llvm::Value *Word, llvm::Value *IsFixed, Format Form,
                           Interval Range);
  /// Notes an operand that later guards may look at, and the float that it was.
  void remember(NodeId Id, unsigned Index, Number X, Number Given,
                llvm::Value *Float);

  /// For operand \p Index of \p Id, or for the node itself.
  void requireSize(const SizeGuard &Guard, Number X, NodeId Id,
                   std::optional<unsigned> Index);
  /// Keeps \p A and \p B more than \p Margin apart.
  void requireApart(Number A, Number B, double Margin);
  /// Keeps \p X that far from where \p Rounds jumps.
  void requireOffStep(Number X, MathFunction Rounds, double Margin);

private:
  struct Operand {
    Number Fixed;
    /// What it was before it was rounded to that format, which may have made it
    /// zero.
    Number Given;
    llvm::Value *Float;
  };

  llvm::Value *isSmall(Number X, double Least);
  llvm::Value *isZero(Number X);
  llvm::Value *isExactZero(NodeId Id, unsigned &Leaves);
  llvm::Value *isExactZero(NodeId Id, unsigned Index, unsigned &Leaves);
  llvm::Value *addSignal(SizeGuard::Credit Kind);
  /// Goes on at the builder's position if \p Holds, and otherwise at \p Else.
  void branchUnless(llvm::Value *Holds, llvm::BasicBlock *Else);
  llvm::BasicBlock *floatCopy() const;

  Conversion &State;
  const Graph &Flow;
  Emitter &Out;
  llvm::IRBuilder<> &Builder;
  llvm::DenseMap<std::pair<NodeId, unsigned>, Operand> Operands;
  /// For each region, how many more escapes this run of it may round.
  llvm::DenseMap<RegionId, llvm::AllocaInst *> Roundings;
};

/// The word of a signal (runtime/tuned/Fallback.h) after one more sample. For
/// the sample \p X, which is under \p Least, it is zero if that can't be let
/// through.
llvm::Value *afterLargeSample(llvm::IRBuilderBase &Builder,
                              llvm::Value *Signal);
llvm::Value *admitSample(Emitter &Out, llvm::Value *Signal, Number X,
                         double Least, double LeastSample);

/// Whether \p Form holds \p Float with nothing rounded away.
llvm::Value *fitsExactly(llvm::IRBuilderBase &Builder, llvm::Value *Float,
                         Format Form, bool KeepsSignOfZero);

} // namespace taffo

#endif // TAFFO_CONVERT_GUARDING_H
