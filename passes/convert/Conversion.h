// What the rewriters of the regions and of their float copies share.

#ifndef TAFFO_CONVERT_CONVERSION_H
#define TAFFO_CONVERT_CONVERSION_H

#include "convert/Boxes.h"
#include "convert/Checks.h"
#include "convert/FloatCopies.h"
#include "estimate/Steps.h"

namespace taffo {

/// Where both versions of a region leave the pieces of one real.
using Temporaries = llvm::SmallVector<llvm::AllocaInst *, 3>;

struct Conversion {
  const Graph &Flow;
  const Plan &Chosen;
  const Board &Profile;
  FloatCopies &Copies;
  llvm::DenseSet<const llvm::Instruction *> Rare;
  llvm::MapVector<llvm::Function *, llvm::Function *> Changed{};
  llvm::DenseMap<const llvm::Use *, Graph::User> Consumers{};
  std::vector<llvm::Instruction *> Replaced{};

  /// Indexed by node: its value inside its region, and its box if it is made
  /// between regions.
  std::vector<Number> Numbers{};
  std::vector<Pieces> Boxes{};
  /// The boxes that leave a region with a float copy, by node and by port.
  llvm::DenseMap<NodeId, Temporaries> Leaving{};
  llvm::DenseMap<const llvm::Use *, Temporaries> Passed{};
  /// For each store of a signal's samples, where the word of that signal is.
  llvm::DenseMap<NodeId, llvm::Value *> Signals{};

  Interval rangeOf(NodeId Id) const {
    return usableRange(Chosen.Proven.of(Id));
  }
  /// How the converted node \p Id takes an operand from a port.
  BoxLayout layoutFor(NodeId Id) const {
    return Flow[Id].Is == Op::Store ? BoxLayout::inMemory(Flow, Chosen, Id)
                                    : BoxLayout::inRegisters(Flow, Chosen, Id);
  }
  /// The converted node \p Id, for a use outside its region.
  Pieces boxOf(llvm::IRBuilderBase &Builder, NodeId Id) const;
  void store(llvm::IRBuilderBase &Builder, const Pieces &Box,
             Temporaries &Into) const;
};

Pieces load(llvm::IRBuilderBase &Builder, const Temporaries &From);

/// The tools that emit into one module, all at one builder's position.
struct Emitter {
  Emitter(llvm::Module &Code, const Core &Processor, const Board &Profile)
      : Processor(Processor), Builder(Code.getContext()),
        Compute(Builder, Processor, Profile),
        Check(Code, Builder, Compute, Profile.Overflow) {}

  const Core &Processor;
  llvm::IRBuilder<> Builder;
  Arithmetic Compute;
  Checks Check;
};

/// The first place at which \p I has its value.
llvm::Instruction *after(llvm::Instruction &I);
/// Gives \p I, which computes node \p Id in floating point, the checks and the
/// clamp that converted code relies on.
void checkFloat(const Conversion &State, Emitter &Out, NodeId Id,
                llvm::Instruction &I);
/// Makes \p Copy take and leave boxes. Its region must have been rewritten.
void rewriteFloatCopy(Conversion &State, Emitter &Out, const FloatCopy &Copy);

} // namespace taffo

#endif // TAFFO_CONVERT_CONVERSION_H
