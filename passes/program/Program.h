// A whole program: one module for each processor, and the calls between their
// functions, through the OpenMP runtime and across processors too.

#ifndef TAFFO_PROGRAM_PROGRAM_H
#define TAFFO_PROGRAM_PROGRAM_H

#include "board/Board.h"
#include "program/Literals.h"
#include "program/Offload.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

#include <memory>
#include <vector>

namespace llvm {
class DominatorTree;
class LazyValueInfo;
class LoopInfo;
class ScalarEvolution;
class TargetMachine;
} // namespace llvm

namespace taffo {

/// Whether \p Ty is one of the two types that can be tuned.
inline bool isReal(const llvm::Type *Ty) {
  return Ty->isFloatTy() || Ty->isDoubleTy();
}

/// Whether \p Ty is a real for which \p Processor has no unit.
inline bool isSlow(const Core &Processor, const llvm::Type *Ty) {
  return isReal(Ty) &&
         !(Ty->isFloatTy() ? Processor.HasFloatUnit : Processor.HasDoubleUnit);
}

struct Call {
  enum Kind : uint8_t { Direct, Fork, Launch };

  llvm::CallBase *Site;
  llvm::Function *Callee;
  Kind Is;

  /// What is passed for \p Parameter; null if the runtime supplies it.
  llvm::Use *argumentFor(const llvm::Argument &Parameter) const;
};

class Program {
public:
  Program();
  ~Program();

  void add(llvm::Module &Code, llvm::TargetMachine *Target,
           const Core &Processor);
  llvm::ArrayRef<llvm::Module *> modules() const { return Modules; }
  const Core &coreOf(const llvm::Module &Code) const;
  const Core &coreOf(const llvm::Function &F) const {
    return coreOf(*F.getParent());
  }

  const Literals &literals() const { return Written; }
  Literals &literals() { return Written; }

  /// Runs LLVM passes, written as for opt, on each module.
  void run(llvm::StringRef Passes);
  /// Forgets every analysis and finds the calls again.
  void changed();

  /// The defined functions, callers before their callees.
  llvm::ArrayRef<llvm::Function *> functions() const { return Order; }
  /// The calls whose callee we can see.
  llvm::SmallVector<Call, 2> callsAt(llvm::CallBase &Site) const;
  llvm::ArrayRef<Call> callsTo(const llvm::Function &F) const;
  /// Whether callsTo() lists every call of \p F.
  bool isClosed(const llvm::Function &F) const { return Closed.contains(&F); }
  bool isRecursive(const llvm::Function &F) const {
    return Recursive.contains(&F);
  }

  /// Whether \p F is known to be run by no other thread and no interrupt.
  bool isInMainThread(const llvm::Function &F) const {
    return InMainThread.contains(&F);
  }

  llvm::DominatorTree &dominators(llvm::Function &F) const;
  llvm::LoopInfo &loops(llvm::Function &F) const;
  llvm::ScalarEvolution &evolution(llvm::Function &F) const;
  llvm::LazyValueInfo &lazyValues(llvm::Function &F) const;

private:
  struct Unit;
  Unit &unitOf(const llvm::Module &Code) const;
  void orderFunctions();

  std::vector<std::unique_ptr<Unit>> Units;
  std::vector<llvm::Module *> Modules;
  Literals Written;
  std::vector<llvm::Function *> Order;
  llvm::DenseMap<const llvm::Function *, llvm::SmallVector<Call, 1>> Callers;
  llvm::DenseSet<const llvm::Function *> Closed;
  llvm::DenseSet<const llvm::Function *> Recursive;
  llvm::DenseSet<const llvm::Function *> InMainThread;
};

/// Whether the body of \p F is the one that its callers run.
bool isFollowable(const llvm::Function &F);

} // namespace taffo

#endif // TAFFO_PROGRAM_PROGRAM_H
