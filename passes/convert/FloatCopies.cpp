#include "convert/FloatCopies.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace taffo {

/// Sets one region apart, and clones it.
class Isolator {
public:
  Isolator(FloatCopies &Result, const Graph &Flow, const Plan &Chosen,
           const DenseSet<const Use *> &Crossing)
      : Result(Result), Flow(Flow), Chosen(Chosen), Crossing(Crossing) {}
  FloatCopy run(const CodeRegion &Region);

private:
  void addPort(Use &Operand, Instruction &Before);
  void addPorts(Instruction &User, Instruction &Before);
  void end(const CodeRegion::End &End);
  void splitSideExits();
  bool isInside(const Value *V) const {
    return isa<Instruction>(V) && Blocks.contains(const_cast<BasicBlock *>(
                                      cast<Instruction>(V)->getParent()));
  }
  bool hoist(Instruction &I, unsigned Depth = 0);
  void passOut(Instruction &I);
  FloatCopy clone();

  FloatCopies &Result;
  const Graph &Flow;
  const Plan &Chosen;
  /// The operands that are converted, or that converted code takes.
  const DenseSet<const Use *> &Crossing;
  SmallSetVector<BasicBlock *, 4> Blocks;
  SmallSetVector<BasicBlock *, 2> Exits;
};

void Isolator::addPort(Use &Operand, Instruction &Before) {
  if (!Crossing.contains(&Operand))
    return;
  Type *Ty = Operand->getType();
  IRBuilder<> Builder(&Before);
  Instruction *Port = Builder.Insert(new FreezeInst(Operand));
  Result.Ports[Port] = &Operand;
  Operand.set(PoisonValue::get(Ty));
}

/// For the operands of \p User, and for what it passes to phis outside.
void Isolator::addPorts(Instruction &User, Instruction &Before) {
  for (Use &Operand : User.operands())
    addPort(Operand, Before);
  if (!User.isTerminator())
    return;
  SmallSetVector<BasicBlock *, 2> Successors(from_range, successors(&User));
  for (BasicBlock *Next : Successors)
    if (!Blocks.contains(Next))
      for (PHINode &Phi : Next->phis())
        for (Use &Incoming : Phi.incoming_values())
          if (Phi.getIncomingBlock(Incoming) == User.getParent())
            addPort(Incoming, Before);
}

void Isolator::end(const CodeRegion::End &End) {
  for (StoreInst *Store : End.Stores)
    Store->moveBefore(End.Before->getIterator());
  Instruction &Commit = End.Stores.empty() ? *End.Before : *End.Stores.front();
  for (StoreInst *Store : End.Stores)
    addPorts(*Store, Commit);
  if (End.TakesOperands)
    addPorts(*End.Before, Commit);
  Exits.insert(Commit.getParent()->splitBasicBlock(&Commit));
}

/// A block that may also go on in the region leaves it by an edge.
void Isolator::splitSideExits() {
  for (BasicBlock *Block : Blocks) {
    Instruction *Branch = Block->getTerminator();
    if (Exits.contains(Branch->getSuccessor(0)))
      continue;
    addPorts(*Branch, *Branch);
    for (unsigned Index = 0; Index < Branch->getNumSuccessors(); ++Index)
      if (!Blocks.contains(Branch->getSuccessor(Index)))
        Exits.insert(SplitKnownCriticalEdge(Branch, Index));
  }
}

/// Counters and addresses that are used later are computed once, before the
/// region. If each version had its own, LLVM could no longer count the loop.
bool Isolator::hoist(Instruction &I, unsigned Depth) {
  constexpr unsigned Deepest = 12;
  auto IsFloating = [](const Value *V) {
    return V->getType()->isFPOrFPVectorTy();
  };
  if (Depth == Deepest || IsFloating(&I) || isa<PHINode>(I) ||
      any_of(I.operands(), IsFloating) ||
      (I.getParent() != Blocks.front() &&
       (I.mayReadFromMemory() || !isSafeToSpeculativelyExecute(&I))))
    return false;
  for (Value *Operand : I.operands())
    if (isInside(Operand) && !hoist(*cast<Instruction>(Operand), Depth + 1))
      return false;
  I.moveBefore(
      Blocks.front()->getSinglePredecessor()->getTerminator()->getIterator());
  return true;
}

/// A converted number leaves in a box, which is the rewriter's business.
void Isolator::passOut(Instruction &I) {
  auto Found = Flow.Numbers.find(&I);
  if (Found != Flow.Numbers.end() && Chosen[Found->second].isConverted())
    return;
  SmallVector<Use *> Later;
  for (Use &U : I.uses())
    if (!isInside(U.getUser()))
      Later.push_back(&U);
  if (Later.empty() || hoist(I))
    return;
  AllocaInst *Home = Result.addTemporary(*I.getFunction(), I.getType());
  IRBuilder<> Builder(&**I.getInsertionPointAfterDef());
  Builder.CreateStore(&I, Home);
  for (Use *U : Later) {
    auto *User = cast<Instruction>(U->getUser());
    auto *Phi = dyn_cast<PHINode>(User);
    Builder.SetInsertPoint(Phi ? Phi->getIncomingBlock(*U)->getTerminator()
                               : User);
    if (!Phi)
      U->set(Builder.CreateLoad(I.getType(), Home));
    else if (U->get() == &I)
      Phi->setIncomingValueForBlock(Phi->getIncomingBlock(*U),
                                    Builder.CreateLoad(I.getType(), Home));
  }
}

FloatCopy Isolator::clone() {
  Function &F = *Blocks.front()->getParent();
  FloatCopy Copy;
  Copy.Original = Blocks.front();
  ValueToValueMapTy Map;
  SmallVector<BasicBlock *> Clones;
  for (BasicBlock *Block : Blocks)
    Map[Block] = Clones.emplace_back(CloneBasicBlock(Block, Map, "", &F));
  remapInstructionsInBlocks(Clones, Map);
  for (auto [Block, Clone] : zip(Blocks, Clones)) {
    for (auto [Original, Twin] : zip(*Block, *Clone)) {
      Twin.dropDbgRecords();
      Twin.setMetadata(LLVMContext::MD_loop, nullptr);
      Copy.Clones.emplace_back(&Original, &Twin);
    }
  }
  Copy.Entry = BasicBlock::Create(F.getContext(), "", &F, Clones.front());
  BranchInst::Create(Clones.front(), Copy.Entry);
  Copy.Exits.assign(Exits.begin(), Exits.end());
  return Copy;
}

FloatCopy Isolator::run(const CodeRegion &Region) {
  Blocks.insert(Region.First->getParent()->splitBasicBlock(Region.First));
  Blocks.insert_range(Region.LaterBlocks);
  for (const CodeRegion::End &End : Region.Ends)
    end(End);
  splitSideExits();
  SmallVector<Instruction *> All;
  for (BasicBlock *Block : Blocks)
    append_range(All, make_pointer_range(*Block));
  for (Instruction *I : reverse(All))
    if (isInside(I))
      passOut(*I);
  return clone();
}

FloatCopies::FloatCopies(const Graph &Flow, const Plan &Chosen) {
  DenseSet<const Use *> Crossing;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    for (const Input &In : Flow[Id].Inputs)
      if (In.Operand &&
          (Chosen[Id].isConverted() || Chosen[In.From].isConverted()))
        Crossing.insert(In.Operand);
  // In this order, a region is still whole when its turn comes.
  for (auto [Id, Region] : enumerate(Flow.Regions))
    if (Chosen.FallsBack[Id])
      Copies[Id] = Isolator(*this, Flow, Chosen, Crossing).run(Region);
}

const FloatCopy *FloatCopies::of(RegionId Id) const {
  const auto *Found = Copies.find(Id);
  return Found == Copies.end() ? nullptr : &Found->second;
}

AllocaInst *FloatCopies::addTemporary(Function &F, Type *Ty) {
  return Temporaries.emplace_back(
      IRBuilder<>(&F.getEntryBlock().front()).CreateAlloca(Ty));
}

void FloatCopies::promoteTemporaries() {
  MapVector<Function *, SmallVector<AllocaInst *>> ByFunction;
  for (AllocaInst *Each : std::exchange(Temporaries, {}))
    ByFunction[Each->getFunction()].push_back(Each);
  for (auto &[F, Own] : ByFunction) {
    DominatorTree Tree(*F);
    PromoteMemToReg(Own, Tree);
  }
}

/// Names the place in the source, for a profile of a program without line
/// tables.
static std::string suffixFor(const FloatCopy &Copy) {
  const DILocation *Where = Copy.Entry->front().getDebugLoc();
  return Where ? ("float." + sys::path::filename(Where->getFilename()) + ":" +
                  Twine(Where->getLine()))
                     .str()
               : "float";
}

void FloatCopies::outline() {
  MapVector<Function *, SmallVector<const FloatCopy *>> ByFunction;
  for (const FloatCopy &Each : make_second_range(Copies))
    ByFunction[Each.Entry->getParent()].push_back(&Each);
  for (auto &[F, Own] : ByFunction) {
    CodeExtractorAnalysisCache Cache(*F);
    for (const FloatCopy *Each : Own) {
      if (pred_empty(Each->Entry))
        continue;
      SetVector<BasicBlock *> Blocks;
      Blocks.insert(Each->Entry);
      for (size_t Next = 0; Next < Blocks.size(); ++Next)
        for (BasicBlock *Block : successors(Blocks[Next]))
          if (!is_contained(Each->Exits, Block))
            Blocks.insert(Block);
      CodeExtractor Extractor(Blocks.getArrayRef(), nullptr, false, nullptr,
                              nullptr, nullptr, false, false, nullptr,
                              suffixFor(*Each));
      Function *Cold = Extractor.extractCodeRegion(Cache);
      if (!Cold)
        continue;
      Cold->removeFnAttr(Attribute::AlwaysInline);
      Cold->removeFnAttr(Attribute::InlineHint);
      Cold->removeFnAttr(Attribute::Hot);
      Cold->removeFnAttr(Attribute::OptimizeNone);
      Cold->removeFnAttr("interrupt");
      for (Attribute::AttrKind Kind :
           {Attribute::Cold, Attribute::NoInline, Attribute::NoUnwind,
            Attribute::OptimizeForSize})
        Cold->addFnAttr(Kind);
      // Code that must run from RAM must do so when it falls back too.
      Cold->setSection(F->getSection());
    }
    removeUnreachableBlocks(*F);
  }
}

} // namespace taffo
