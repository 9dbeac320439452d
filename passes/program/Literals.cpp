#include "program/Literals.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

#include <cmath>
#include <set>

using namespace llvm;

namespace taffo {
namespace {

uint64_t keyOf(double X) { return bit_cast<uint64_t>(std::abs(X)); }

bool isOnlyPrinted(const Instruction &I) {
  return all_of(I.users(), [](const User *U) {
    const auto *Site = dyn_cast<CallBase>(U);
    return Site && Site->getFunctionType()->isVarArg();
  });
}

/// Folds constants as the optimiser will, also across calls, and changes
/// nothing.
class Folder {
public:
  explicit Folder(const Module &Code)
      : Layout(Code.getDataLayout()), Names(Code.getTargetTriple()),
        Library(Names) {}

  /// Follows \p F and its callees with the given constant arguments.
  void visit(Function &F, ArrayRef<Constant *> Arguments);
  double CancelledShare = 0;

private:
  void judgeSum(const Instruction &Sum, ArrayRef<Constant *> Operands,
                const Constant &Result);

  const DataLayout &Layout;
  TargetLibraryInfoImpl Names;
  TargetLibraryInfo Library;
  std::set<std::pair<Function *, std::vector<Constant *>>> Visited;
  DenseMap<Function *, unsigned> Visits;
};

double valueOf(const Constant &Real) {
  return cast<ConstantFP>(Real).getValueAPF().convertToDouble();
}

/// Whether the exact result of \p I may be no float, as far as that is plain.
bool mayRound(const Instruction &I, ArrayRef<Constant *> Operands) {
  if (!I.getType()->isFloatingPointTy() ||
      isa<FPExtInst, UnaryOperator, SelectInst, LoadInst, SIToFPInst,
          UIToFPInst>(I))
    return false;
  // Small integers give exact sums and products, and special values of libm.
  return I.getOpcode() == Instruction::FDiv ||
         any_of(Operands, [](const Constant *Each) {
           return isa<ConstantFP>(Each) &&
                  !cast<ConstantFP>(Each)->getValueAPF().isInteger();
         });
}

void Folder::judgeSum(const Instruction &Sum, ArrayRef<Constant *> Operands,
                      const Constant &Result) {
  constexpr double FewUlps = 4, LeastCancellation = 16;
  Type *Ty = Sum.getType();
  if (!(Ty->isFloatTy() || Ty->isDoubleTy()) || !isa<ConstantFP>(Result) ||
      !isa<ConstantFP>(Operands.front()))
    return;
  double Term = std::abs(valueOf(*Operands.front())),
         Rest = std::abs(valueOf(Result));
  if (Term > LeastCancellation * Rest)
    CancelledShare = std::max(
        CancelledShare,
        std::ldexp(FewUlps * Term, 1 - Ty->getFPMantissaWidth()) / Rest);
}

void Folder::visit(Function &F, ArrayRef<Constant *> Arguments) {
  constexpr unsigned MostVisits = 16;
  if (F.isDeclaration() || Visits[&F] >= MostVisits ||
      !Visited.emplace(&F, Arguments.vec()).second)
    return;
  ++Visits[&F];
  DenseMap<Value *, Constant *> Known;
  SmallPtrSet<Value *, 8> Rounded;
  for (auto [Parameter, Given] : zip(F.args(), Arguments))
    Known[&Parameter] = Given;
  for (Instruction &I : instructions(F)) {
    SmallVector<Constant *> Operands;
    for (Value *Operand : I.operands())
      Operands.push_back(isa<Constant>(Operand) ? cast<Constant>(Operand)
                                                : Known.lookup(Operand));
    if (auto *Site = dyn_cast<CallBase>(&I); Site && Site->getCalledFunction())
      visit(*Site->getCalledFunction(),
            ArrayRef(Operands).take_front(Site->arg_size()));
    if (is_contained(Operands, nullptr) || I.getType()->isVoidTy() ||
        I.isTerminator() || isa<PHINode>(I))
      continue;
    Constant *Result = ConstantFoldInstOperands(&I, Operands, Layout, &Library);
    if (!Result)
      continue;
    Known[&I] = Result;
    bool HasRounded = any_of(
        I.operands(), [&](Value *Each) { return Rounded.contains(Each); });
    if (HasRounded || mayRound(I, Operands))
      Rounded.insert(&I);
    if (HasRounded && (I.getOpcode() == Instruction::FAdd ||
                       I.getOpcode() == Instruction::FSub))
      judgeSum(I, Operands, *Result);
  }
}

} // namespace

void Literals::findCancellations(Module &Code) {
  Folder Constants(Code);
  for (Function &F : Code)
    Constants.visit(F, {});
  CancelledShare = std::max(CancelledShare, Constants.CancelledShare);
}

void Literals::add(const Constant &Value) {
  Type *Ty = Value.getType();
  if (const auto *Array = dyn_cast<ConstantDataSequential>(&Value)) {
    Ty = Array->getElementType();
    if (Ty->isFloatTy() || Ty->isDoubleTy())
      for (uint64_t Index = 0; Index < Array->getNumElements(); ++Index)
        Magnitudes.insert(
            keyOf(Array->getElementAsAPFloat(Index).convertToDouble()));
  } else if (isa<ConstantAggregate>(Value)) {
    for (const Use &Member : Value.operands())
      add(*cast<Constant>(Member));
  } else if (isa<ConstantFP>(Value) && (Ty->isFloatTy() || Ty->isDoubleTy())) {
    Magnitudes.insert(
        keyOf(cast<ConstantFP>(Value).getValueAPF().convertToDouble()));
  }
}

void Literals::addFrom(const Module &Code) {
  for (const GlobalVariable &Global : Code.globals())
    if (Global.hasInitializer())
      add(*Global.getInitializer());
  for (const Function &F : Code)
    for (const Instruction &I : instructions(F)) {
      WidensFloats |=
          isa<FPExtInst>(I) && I.getType()->isDoubleTy() && !isOnlyPrinted(I);
      for (const Value *Operand : I.operands())
        if (const auto *Value = dyn_cast<Constant>(Operand))
          add(*Value);
    }
}

bool Literals::contains(double X) const {
  return Magnitudes.contains(keyOf(X));
}

} // namespace taffo
