// Run-time checks of the ranges that were taken on trust.

#ifndef TAFFO_CONVERT_CHECKS_H
#define TAFFO_CONVERT_CHECKS_H

#include "convert/Arithmetic.h"
#include "ranges/Ranges.h"

#include "llvm/IR/IRBuilder.h"

namespace taffo {

/// Emits at its builder's position, and may split the block there.
class Checks {
public:
  Checks(llvm::Module &Code, llvm::IRBuilderBase &Builder, Arithmetic &Compute,
         OverflowMode Mode)
      : Code(Code), Builder(Builder), Compute(Compute), Mode(Mode) {}

  /// Whether \p X is in \p Allowed, which has some slack around \p Declared.
  llvm::Value *isAllowed(Number X, Interval Allowed, Interval Declared);

  /// Each gives its value back, now within keptBounds(). Where the program is
  /// to carry on, they only tell of a false annotation, and change nothing.
  Number enforce(Number X, const Assumption &Assumed);
  llvm::Value *enforce(llvm::Value *Float, Interval Arriving,
                       const Assumption &Assumed);
  llvm::Value *enforce(llvm::Value *Integer, const IntegerRanges::Fact &Claim);

  /// Fails the check of \p Of unless \p Holds, as the mode says.
  void require(llvm::Value *Holds, const Part &Of,
               std::optional<Interval> Declared = std::nullopt);
  /// These two stop the program unless \p Holds, whatever the mode.
  void stopUnless(llvm::Value *Holds, const Node &Of,
                  const llvm::Instruction &At, Interval Range);
  void verify(llvm::Value *Holds, const llvm::Instruction &At, Interval Proven);
  /// The nearest number in \p Bounds; an end of them for a NaN.
  llvm::Value *clamp(llvm::Value *Float, Interval Bounds);
  Number clamp(Number X, Interval Bounds);
  OverflowMode mode() const { return Mode; }

private:
  llvm::Function *declare(llvm::StringRef Name,
                          llvm::ArrayRef<llvm::Type *> Parameters);
  llvm::Constant *messageFor(llvm::StringRef File, unsigned Line,
                             llvm::StringRef Variable, Interval Range);
  void branchUnless(llvm::IRBuilderBase &At, llvm::Value *Holds,
                    llvm::Value *Message);
  void noticeUnless(llvm::Value *Holds, llvm::Constant *Message);
  void failUnless(llvm::Value *Holds, llvm::StringRef File, unsigned Line,
                  llvm::StringRef Variable, Interval Range);
  Interval clampedTo(const Assumption &Assumed) const;

  llvm::Module &Code;
  llvm::IRBuilderBase &Builder;
  Arithmetic &Compute;
  OverflowMode Mode;
  llvm::StringMap<llvm::Constant *> Texts;
  llvm::DenseMap<llvm::Constant *, llvm::GlobalVariable *> Messages;
  /// For each message, whether it has been given.
  llvm::DenseMap<llvm::Constant *, llvm::GlobalVariable *> Reported;
  /// Reports a message and aborts.
  llvm::Function *Failure = nullptr;
  /// Does so unless its first argument holds, which spares the caller a branch.
  llvm::Function *Require = nullptr;
};

/// \p IfTrue or \p IfFalse, which have one format.
Number select(llvm::IRBuilderBase &Builder, llvm::Value *Condition,
              Number IfTrue, Number IfFalse);

} // namespace taffo

#endif // TAFFO_CONVERT_CHECKS_H
