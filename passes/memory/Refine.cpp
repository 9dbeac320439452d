#include "memory/Refine.h"

#include "memory/Cells.h"
#include "program/Bits.h"
#include "program/Dispatch.h"

#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr unsigned MaxCallTargets = 16;
/// Each access lists every other class, so their number must stay small.
constexpr unsigned MaxAliasClasses = 32;
constexpr StringLiteral DomainName = "taffo";

/// Empty unless all the targets are known.
SmallVector<Function *> targetsOf(CallBase &Site, const PointsTo &Pointers) {
  SmallVector<Function *> Targets;
  for (const Pointer &P : Pointers.of(Site.getCalledOperand())) {
    auto *F = dyn_cast<Function>(Pointers.object(P.Target).Origin);
    if (!F || F->getFunctionType() != Site.getFunctionType() ||
        !isLegalToPromote(Site, F) || Targets.size() == MaxCallTargets)
      return {};
    Targets.push_back(F);
  }
  return Targets;
}

/// The types in which to move the bytes of the integer access \p I: a double,
/// or a float or an i32 for each word. Empty if it moves no real.
SmallVector<Type *, 4> piecesOf(Instruction &I, const Cells &Memory) {
  auto [Address, Ty] = accessOf(I);
  if (!isa<LoadInst, StoreInst>(I) || I.isVolatile() || I.isAtomic() ||
      !(Ty->isIntegerTy(32) || Ty->isIntegerTy(64) || Ty->isDoubleTy()))
    return {};
  PointerSet Places = Memory.pointers().of(Address);
  auto Holds = [&](Type *Real, int64_t Offset) {
    auto Bytes = static_cast<int64_t>(Real->getPrimitiveSizeInBits() / 8);
    return !Places.empty() && all_of(Places, [&](const Pointer &P) {
      Offsets At = P.At.shifted(Offset);
      return Memory.isAccessedAs(P.Target, {At, Bytes}, Real) ||
             Memory.pointers().object(P.Target).declares(At, Real);
    });
  };
  LLVMContext &Context = I.getContext();
  if (Ty->isIntegerTy(64) && Holds(Type::getDoubleTy(Context), 0))
    return {Type::getDoubleTy(Context)};
  SmallVector<Type *, 4> Pieces;
  for (unsigned Bit = 0; Bit < Ty->getPrimitiveSizeInBits(); Bit += 32)
    Pieces.push_back(Holds(Type::getFloatTy(Context), Bit / 8)
                         ? Type::getFloatTy(Context)
                         : Type::getInt32Ty(Context));
  return any_of(Pieces, isReal) ? Pieces : SmallVector<Type *, 4>();
}

/// Whether the bits of \p Load go somewhere else without being looked at.
bool isOnlyMoved(const Instruction &Load) {
  return all_of(Load.users(), [](const User *U) {
    return isa<StoreInst, CallBase, ReturnInst, InsertValueInst, PHINode,
               BitCastInst>(U);
  });
}

void retype(Instruction &I, ArrayRef<Type *> Pieces) {
  IRBuilder<> Builder(&I);
  auto [Address, Ty] = accessOf(I);
  Type *Whole = Builder.getIntNTy(Ty->getPrimitiveSizeInBits());
  Value *Loaded = nullptr;
  for (auto [Index, Piece] : enumerate(Pieces)) {
    Type *Bits = Builder.getIntNTy(Piece->getPrimitiveSizeInBits());
    Value *At =
        Builder.CreateConstGEP1_32(Builder.getInt8Ty(), Address, Index * 4);
    Align Alignment = commonAlignment(getLoadStoreAlignment(&I), Index * 4);
    if (isa<StoreInst>(I)) {
      Value *Part = Builder.CreateLShr(
          Builder.CreateBitCast(I.getOperand(0), Whole), Index * 32);
      Builder.CreateAlignedStore(
          Builder.CreateBitCast(Builder.CreateTrunc(Part, Bits), Piece), At,
          Alignment);
      continue;
    }
    Value *Part = Builder.CreateBitCast(
        Builder.CreateAlignedLoad(Piece, At, Alignment), Bits);
    Part = Builder.CreateShl(Builder.CreateZExt(Part, Whole), Index * 32);
    Loaded = Loaded ? Builder.CreateOr(Loaded, Part) : Part;
  }
  if (Loaded)
    I.replaceAllUsesWith(Builder.CreateBitCast(Loaded, Ty));
  I.eraseFromParent();
}

/// Whether each real among \p Pieces was one before it was packed.
bool storesReals(Instruction &Store, ArrayRef<Type *> Pieces,
                 const Program &Whole) {
  return all_of(enumerate(Pieces), [&](auto Piece) {
    return !isReal(Piece.value()) ||
           traceBits(Whole, Store.getOperand(0), Piece.index() * 32,
                     Piece.value());
  });
}

void markNest(Loop &Nest, const PointsTo &Pointers) {
  // Objects that escape may be one and the same.
  constexpr ObjectId Escaped = 0;
  EquivalenceClasses<ObjectId> Classes;
  SmallVector<std::pair<Instruction *, ObjectId>> Accesses;
  for (BasicBlock *Block : Nest.blocks())
    for (Instruction &I : *Block) {
      if (!isa<LoadInst, StoreInst>(I))
        continue;
      SmallVector<ObjectId> Touched;
      for (const Pointer &P : Pointers.of(getLoadStorePointerOperand(&I)))
        Touched.push_back(Pointers.object(P.Target).EscapesAt ? Escaped
                                                              : P.Target);
      for (ObjectId Id : Touched)
        Classes.unionSets(Touched.front(), Id);
      if (!Touched.empty())
        Accesses.emplace_back(&I, Touched.front());
    }
  if (Classes.getNumClasses() < 2 || Classes.getNumClasses() > MaxAliasClasses)
    return;

  LLVMContext &Context = Nest.getHeader()->getContext();
  MDBuilder Builder(Context);
  MDNode *Domain = Builder.createAnonymousAliasScopeDomain(DomainName);
  MapVector<ObjectId, Metadata *> Scopes;
  for (auto &[I, Class] : Accesses) {
    Class = Classes.getLeaderValue(Class);
    if (!Scopes.contains(Class))
      Scopes[Class] = Builder.createAnonymousAliasScope(Domain);
  }
  for (auto [I, Class] : Accesses) {
    SmallVector<Metadata *> Others;
    for (auto [Other, Scope] : Scopes)
      if (Other != Class)
        Others.push_back(Scope);
    auto Extend = [&, I = I](unsigned Kind, ArrayRef<Metadata *> More) {
      I->setMetadata(Kind, MDNode::concatenate(I->getMetadata(Kind),
                                               MDNode::get(Context, More)));
    };
    Extend(LLVMContext::MD_alias_scope, Scopes[Class]);
    Extend(LLVMContext::MD_noalias, Others);
  }
}

} // namespace

bool resolveIndirectCalls(Program &Whole, const PointsTo &Pointers) {
  SmallVector<std::pair<CallBase *, SmallVector<Function *>>> Resolved;
  for (Function *F : Whole.functions())
    for (Instruction &I : instructions(*F))
      if (auto *Site = dyn_cast<CallBase>(&I); Site && Site->isIndirectCall())
        if (auto Targets = targetsOf(*Site, Pointers); !Targets.empty())
          Resolved.emplace_back(Site, Targets);
  for (auto &[Site, Targets] : Resolved) {
    std::optional<Dispatch> How = dispatchOf(*Site);
    for (Function *Target : Targets) {
      CallBase &Direct = Target == Targets.back()
                             ? promoteCall(*Site, Target)
                             : promoteCallWithIfThenElse(*Site, Target);
      if (How && Targets.size() > 1)
        markReceiver(Direct, *How);
    }
  }
  if (!Resolved.empty())
    Whole.changed();
  return !Resolved.empty();
}

bool emptyUnusedFunctions(Program &Whole, const PointsTo &Pointers) {
  bool Changed = false;
  for (Function *F : Whole.functions()) {
    if (Pointers.mayRun(*F))
      continue;
    F->dropAllReferences();
    IRBuilder<> Builder(BasicBlock::Create(F->getContext(), "", F));
    Builder.CreateIntrinsic(Intrinsic::trap, {});
    Builder.CreateUnreachable();
    Changed = true;
  }
  if (Changed)
    Whole.changed();
  return Changed;
}

void retypeMoves(Program &Whole, const Cells &Memory) {
  SmallVector<std::pair<Instruction *, SmallVector<Type *, 4>>> Moves;
  for (Function *F : Whole.functions())
    for (Instruction &I : instructions(*F))
      if (auto Pieces = piecesOf(I, Memory); !Pieces.empty())
        Moves.emplace_back(&I, Pieces);
  // Loads come first, so that a store of what they loaded can be traced.
  partition(Moves, [](const auto &Move) { return isa<LoadInst>(Move.first); });
  for (auto &[I, Pieces] : Moves)
    if (isa<LoadInst>(I) ? isOnlyMoved(*I) : storesReals(*I, Pieces, Whole))
      retype(*I, Pieces);
}

void markDisjointAccesses(Program &Whole, const PointsTo &Pointers) {
  for (Function *F : Whole.functions())
    for (Loop *Nest : Whole.loops(*F))
      markNest(*Nest, Pointers);
}

void unmarkDisjointAccesses(Program &Whole) {
  auto IsOurs = [](Metadata *Scope) {
    const auto *Domain = cast<MDNode>(cast<MDNode>(Scope)->getOperand(1));
    const auto *Name = Domain->getNumOperands() > 1
                           ? dyn_cast<MDString>(Domain->getOperand(1))
                           : nullptr;
    return Name && Name->getString() == DomainName;
  };
  for (Function *F : Whole.functions())
    for (Instruction &I : instructions(*F))
      for (unsigned Kind :
           {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias})
        if (MDNode *List = I.getMetadata(Kind)) {
          SmallVector<Metadata *> Kept(List->operands());
          erase_if(Kept, IsOurs);
          I.setMetadata(Kind, Kept.empty() ? nullptr
                                           : MDNode::get(I.getContext(), Kept));
        }
}

} // namespace taffo
