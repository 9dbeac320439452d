// A search for a least or greatest number starts from a far one, such as
// FLT_MAX or INFINITY, which no format holds along with the candidates. Inside
// the loop, the best so far becomes a flag that says it is still the start, and
// a number that is only ever a candidate. The result is the same to the bit.

#include "rewrite/Searches.h"
#include "program/Program.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace taffo {
namespace {

/// A nearer start leaves enough bits for the candidates.
constexpr double LeastStart = 1e4;

struct Search {
  PHINode *Best;
  ConstantFP *Start;
  /// What may give the start, or compares it, each after its operands.
  SmallVector<Instruction *> Steps{};
  /// If each pass ends by trying a candidate: copies, after the loop, of the
  /// last one and of the outcome. All later code takes the outcome from there.
  Instruction *Last = nullptr;
  Instruction *Outcome = nullptr;
};

bool isExtreme(const Value *V) {
  const auto *Site = dyn_cast<IntrinsicInst>(V);
  return Site && (Site->getIntrinsicID() == Intrinsic::minnum ||
                  Site->getIntrinsicID() == Intrinsic::maxnum);
}

std::optional<Search> findSearch(PHINode &Best, Loop &L, LoopInfo &Loops) {
  auto *Start =
      dyn_cast<ConstantFP>(Best.getIncomingValueForBlock(L.getLoopPreheader()));
  if (!Start ||
      !(std::abs(Start->getValueAPF().convertToDouble()) >= LeastStart))
    return std::nullopt;
  SmallSetVector<Value *, 8> Reached;
  Reached.insert(&Best);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    if (!isa<FCmpInst>(Reached[Next]))
      for (User *U : Reached[Next]->users())
        if (L.contains(cast<Instruction>(U)) &&
            (isa<PHINode, SelectInst, FCmpInst>(U) || isExtreme(U) ||
             (isa<FPExtInst, FPTruncInst>(U) && isReal(U->getType()) &&
              Best.getType()->isFloatTy())))
          Reached.insert(U);
  if (!Reached.contains(Best.getIncomingValueForBlock(L.getLoopLatch())) ||
      none_of(Reached,
              [](Value *V) { return isa<FCmpInst>(V) || isExtreme(V); }))
    return std::nullopt;

  Search Found{&Best, Start};
  LoopBlocksRPO Order(&L);
  Order.perform(&Loops);
  for (BasicBlock *Block : Order)
    for (Instruction &I : *Block)
      if (Reached.contains(&I))
        Found.Steps.push_back(&I);
  return Found;
}

/// The candidate of a \p Choice that keeps the best so far only if the
/// candidate is no nearer than \p Found's start.
Value *candidateOf(Value *Choice, const Search &Found) {
  bool Rises = Found.Start->isNegative();
  auto IsBest = [&](Value *V) { return is_contained(Found.Steps, V); };
  if (isExtreme(Choice)) {
    auto *Site = cast<IntrinsicInst>(Choice);
    Value *Other = Site->getArgOperand(IsBest(Site->getArgOperand(0)));
    return (Site->getIntrinsicID() == Intrinsic::maxnum) == Rises &&
                   !IsBest(Other)
               ? Other
               : nullptr;
  }
  Value *Condition = nullptr, *IfTrue = nullptr, *IfFalse = nullptr;
  if (auto *Phi = dyn_cast<PHINode>(Choice)) {
    BasicBlock *Then = nullptr, *Else = nullptr;
    BranchInst *Branch = GetIfCondition(Phi->getParent(), Then, Else);
    if (!Branch)
      return nullptr;
    Condition = Branch->getCondition();
    IfTrue = Phi->getIncomingValueForBlock(Then);
    IfFalse = Phi->getIncomingValueForBlock(Else);
  } else if (auto *Select = dyn_cast<SelectInst>(Choice)) {
    Condition = Select->getCondition();
    IfTrue = Select->getTrueValue();
    IfFalse = Select->getFalseValue();
  }
  auto *Test = dyn_cast_or_null<FCmpInst>(Condition);
  if (!Test || IsBest(IfTrue) == IsBest(IfFalse))
    return nullptr;
  // The test under which the candidate is taken, with that on its left.
  CmpInst::Predicate Takes = Test->getPredicate();
  if (IsBest(IfTrue)) {
    std::swap(IfTrue, IfFalse);
    Takes = CmpInst::getInversePredicate(Takes);
  }
  if (Test->getOperand(1) == IfTrue && Test->getOperand(0) == IfFalse)
    Takes = CmpInst::getSwappedPredicate(Takes);
  else if (Test->getOperand(0) != IfTrue || Test->getOperand(1) != IfFalse)
    return nullptr;
  return Takes & (Rises ? CmpInst::FCMP_OGT : CmpInst::FCMP_OLT) ? IfTrue
                                                                 : nullptr;
}

void separateOutcome(Search &Found, const Loop &L) {
  Value *Choice = Found.Best->getIncomingValueForBlock(L.getLoopLatch());
  BasicBlock *Exit = L.getExitBlock();
  Value *Candidate = candidateOf(Choice, Found);
  if (!Candidate || !Exit || L.getExitingBlock() != L.getLoopLatch() ||
      isa<PHINode>(Exit->front()))
    return;
  Found.Outcome = new FreezeInst(Choice, "", Exit->getFirstInsertionPt());
  Found.Last = new FreezeInst(Candidate, "", Exit->getFirstInsertionPt());
  Choice->replaceUsesWithIf(Found.Outcome, [&](Use &Operand) {
    auto *User = cast<Instruction>(Operand.getUser());
    return User != Found.Outcome && !L.contains(User);
  });
}

class Rewriter {
public:
  explicit Rewriter(const Search &Found)
      : Found(Found), Builder(Found.Best->getContext()) {}
  void run();

private:
  ConstantFP *startAs(Type *Ty) const {
    return cast<ConstantFP>(
        ConstantFP::get(Ty, Found.Start->getValueAPF().convertToDouble()));
  }
  Value *flagAt(Use &Operand);
  Value *compareWithStart(Value *Number, CmpInst::Predicate Test);
  void branchAround(Instruction &Step);
  void finishOutcome();

  const Search &Found;
  IRBuilder<> Builder;
  /// Whether each number stands for the start.
  MapVector<Value *, Value *> Flags;
  /// The uses that go by the flag, and so take the bare number.
  SmallPtrSet<const Use *, 16> Flagged;
};

Value *Rewriter::flagAt(Use &Operand) {
  Flagged.insert(&Operand);
  Value *Flag = Flags.lookup(Operand);
  return Flag ? Flag : Builder.getFalse();
}

/// To be short of an infinity is to be at most the largest number, and that can
/// be asked in fixed point.
Value *Rewriter::compareWithStart(Value *Number, CmpInst::Predicate Test) {
  APFloat Limit = startAs(Number->getType())->getValueAPF();
  bool Short =
      Test & (Limit.isNegative() ? CmpInst::FCMP_OGT : CmpInst::FCMP_OLT);
  bool Beyond =
      Test & (Limit.isNegative() ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT);
  bool Equal = Test & CmpInst::FCMP_OEQ;
  if (Limit.isInfinity() && Short != Equal && Beyond == Equal) {
    Limit = APFloat::getLargest(Limit.getSemantics(), Limit.isNegative());
    Test = static_cast<CmpInst::Predicate>(Test ^ CmpInst::FCMP_OEQ);
  }
  return Builder.CreateFCmp(Test, Number,
                            ConstantFP::get(Number->getType(), Limit));
}

/// A branch, since each way may be a slow comparison.
void Rewriter::branchAround(Instruction &Step) {
  unsigned Side = Flags.contains(Step.getOperand(0)) ? 0 : 1;
  Value *Candidate = Step.getOperand(1 - Side);
  Instruction *First = nullptr, *Later = nullptr;
  SplitBlockAndInsertIfThenElse(flagAt(Step.getOperandUse(Side)),
                                Step.getIterator(), &First, &Later);
  Builder.SetInsertPoint(&Step);
  PHINode *Either = Builder.CreatePHI(Step.getType(), 2);
  PHINode *Flag =
      isExtreme(&Step) ? Builder.CreatePHI(Builder.getInt1Ty(), 2) : nullptr;
  Step.replaceAllUsesWith(Either);
  Step.moveBefore(Later->getIterator());
  Either->addIncoming(&Step, Later->getParent());

  Builder.SetInsertPoint(First);
  if (auto *Test = dyn_cast<FCmpInst>(&Step))
    return Either->addIncoming(
        compareWithStart(Candidate, Side == 1 ? Test->getPredicate()
                                              : Test->getSwappedPredicate()),
        First->getParent());
  bool IsMinimum =
      cast<IntrinsicInst>(Step).getIntrinsicID() == Intrinsic::minnum;
  Either->addIncoming(Candidate, First->getParent());
  Flag->addIncoming(Builder.getFalse(), Later->getParent());
  Flag->addIncoming(compareWithStart(Candidate, IsMinimum ? CmpInst::FCMP_UGE
                                                          : CmpInst::FCMP_ULE),
                    First->getParent());
  Flags[Either] = Flag;
}

/// If the start has won, it is also the better of itself and the last
/// candidate. Said so, it has that candidate's range.
void Rewriter::finishOutcome() {
  Instruction *Copy = Found.Outcome;
  BasicBlock *Usual = Copy->getParent();
  Instruction *Rare = SplitBlockAndInsertIfThen(
      flagAt(Copy->getOperandUse(0)), Copy->getIterator(), false,
      MDBuilder(Copy->getContext()).createUnlikelyBranchWeights());
  Found.Last->moveBefore(Rare->getIterator());
  Builder.SetInsertPoint(Rare);
  Value *Start = Builder.CreateBinaryIntrinsic(
      Found.Start->isNegative() ? Intrinsic::maxnum : Intrinsic::minnum,
      Found.Last, Found.Start);
  Builder.SetInsertPoint(Copy);
  PHINode *Either = Builder.CreatePHI(Copy->getType(), 2);
  Either->addIncoming(Start, Rare->getParent());
  Either->addIncoming(Copy->getOperand(0), Usual);
  Flagged.insert(&Either->getOperandUse(1));
  Flagged.erase(&Copy->getOperandUse(0));
  Copy->replaceAllUsesWith(Either);
  Copy->eraseFromParent();
}

void Rewriter::run() {
  auto Phis = make_filter_range(Found.Steps, IsaPred<PHINode>);
  for (Instruction *Phi : Phis) {
    Builder.SetInsertPoint(Phi);
    Flags[Phi] = Builder.CreatePHI(Builder.getInt1Ty(), 2);
  }
  for (Instruction *Step : Found.Steps) {
    Builder.SetInsertPoint(Step);
    if (isa<SelectInst>(Step)) {
      Value *IfTrue = flagAt(Step->getOperandUse(1));
      Value *IfFalse = flagAt(Step->getOperandUse(2));
      Flags[Step] = Builder.CreateSelect(Step->getOperand(0), IfTrue, IfFalse);
    } else if (isa<CastInst>(Step)) {
      Value *Flag = flagAt(Step->getOperandUse(0));
      Flags[Step] = Flag;
    } else if (!isa<PHINode>(Step)) {
      branchAround(*Step);
    }
  }
  for (Instruction *Phi : Phis)
    for (Use &In : Phi->operands()) {
      bool Starts = In == Found.Start;
      cast<PHINode>(Flags[Phi])
          ->addIncoming(Starts ? Builder.getTrue() : flagAt(In),
                        cast<PHINode>(Phi)->getIncomingBlock(In));
      if (Starts)
        In = Constant::getNullValue(Phi->getType());
    }

  if (Found.Outcome)
    finishOutcome();
  for (auto [Number, Flag] : Flags)
    for (Use *Other : to_vector(make_pointer_range(Number->uses()))) {
      if (Flagged.contains(Other))
        continue;
      auto *At = cast<Instruction>(Other->getUser());
      auto *Phi = dyn_cast<PHINode>(At);
      // A phi must get one value from all the edges of one block.
      if (Phi && *Other != Number)
        continue;
      Builder.SetInsertPoint(
          Phi ? Phi->getIncomingBlock(*Other)->getTerminator() : At);
      Value *Whole =
          Builder.CreateSelect(Flag, startAs(Number->getType()), Number);
      if (Phi)
        Phi->setIncomingValueForBlock(Builder.GetInsertBlock(), Whole);
      else
        *Other = Whole;
    }
}

/// Makes a select of a branch that only picks one of the two numbers that it
/// compares, as where a reduction ends. The tuner then needn't round them
/// alike.
void pickBySelect(BasicBlock &Join) {
  auto *Phi = dyn_cast<PHINode>(&Join.front());
  if (!Phi || isa<PHINode>(Phi->getNextNode()) ||
      Phi->getNumIncomingValues() != 2)
    return;
  for (unsigned Side : {0U, 1U}) {
    BasicBlock *Head = Phi->getIncomingBlock(Side),
               *Detour = Phi->getIncomingBlock(1 - Side);
    auto *Branch = dyn_cast<BranchInst>(Head->getTerminator());
    if (!Branch || !Branch->isConditional() || Detour->size() != 1 ||
        Detour->getSinglePredecessor() != Head ||
        Detour->getSingleSuccessor() != &Join)
      continue;
    auto *Test = dyn_cast<FCmpInst>(Branch->getCondition());
    if (!Test ||
        !std::is_permutation(Phi->op_begin(), Phi->op_end(), Test->op_begin()))
      continue;
    unsigned IfTrue = Branch->getSuccessor(0) == &Join ? Side : 1 - Side;
    Phi->replaceAllUsesWith(
        IRBuilder<>(Branch).CreateSelect(Test, Phi->getIncomingValue(IfTrue),
                                         Phi->getIncomingValue(1 - IfTrue)));
    Phi->eraseFromParent();
    return Branch->setCondition(ConstantInt::getTrue(Join.getContext()));
  }
}

bool isSlowSomewhere(const Program &Whole, Type *Ty) {
  return any_of(Whole.modules(), [&](const Module *Code) {
    return isSlow(Whole.coreOf(*Code), Ty);
  });
}

} // namespace

void lowerSearches(Program &Whole) {
  std::vector<Search> All;
  DenseSet<Instruction *> Taken;
  for (Function *F : Whole.functions())
    for (Loop *L : Whole.loops(*F).getLoopsInPreorder())
      for (PHINode &Phi : L->getHeader()->phis())
        if (L->isLoopSimplifyForm() && isSlowSomewhere(Whole, Phi.getType()))
          if (std::optional<Search> Found =
                  findSearch(Phi, *L, Whole.loops(*F));
              Found && none_of(Found->Steps, [&](Instruction *Step) {
                return Taken.contains(Step);
              })) {
            Taken.insert_range(Found->Steps);
            All.push_back(*Found);
          }
  for (Search &Each : All)
    separateOutcome(Each, *Whole.loops(*Each.Best->getFunction())
                               .getLoopFor(Each.Best->getParent()));
  SetVector<Function *> Changed;
  for (const Search &Each : All) {
    Changed.insert(Each.Best->getFunction());
    Rewriter(Each).run();
  }
  for (Function *F : Changed)
    for (BasicBlock &Block : *F)
      pickBySelect(Block);
  if (!All.empty())
    Whole.run("function(loop-simplify)");
}

} // namespace taffo
