#include "annotations/Seeds.h"

#include "program/Dispatch.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr StringLiteral MarkNames[] = {"taffo.object", "taffo.pointer",
                                       "taffo.value", "taffo.stored",
                                       "taffo.integer"};
/// An array of pairs of a global and a part. Being visible from outside, it
/// keeps LLVM from folding or deleting those globals.
constexpr StringLiteral GlobalMarksName = "taffo.globals";

std::optional<Mark::Kind> markKind(const Function &F) {
  if (F.getName().starts_with("taffo."))
    for (auto [Kind, Name] : enumerate(MarkNames))
      if (F.getName().starts_with(Name))
        return static_cast<Mark::Kind>(Kind);
  return std::nullopt;
}

unsigned constantAt(const User &U, unsigned Index) {
  return cast<ConstantInt>(U.getOperand(Index))->getZExtValue();
}

/// A local variable that is only loaded and stored at constant offsets.
struct PlainVariable {
  struct Access {
    Instruction *At;
    int64_t Offset;
  };
  SmallVector<Access> Accesses;
  SmallVector<std::pair<CallInst *, int64_t>> Marks;

  bool collect(Value &Address, int64_t Offset, const Seeds &All);
};

bool PlainVariable::collect(Value &Address, int64_t Offset, const Seeds &All) {
  return all_of(Address.uses(), [&](Use &U) {
    auto *I = cast<Instruction>(U.getUser());
    if (auto *Step = dyn_cast<GetElementPtrInst>(I)) {
      const DataLayout &Layout = I->getDataLayout();
      APInt Bytes(Layout.getIndexTypeSizeInBits(I->getType()), 0);
      return Step->accumulateConstantOffset(Layout, Bytes) &&
             collect(*Step, Offset + Bytes.getSExtValue(), All);
    }
    if (std::optional<Mark> Found = All.markOf(*I)) {
      Marks.push_back({cast<CallInst>(I), Offset});
      return Found->Is == Mark::Object;
    }
    if (I->isLifetimeStartOrEnd())
      return true;
    Accesses.push_back({I, Offset});
    return !I->isVolatile() && !I->isAtomic() &&
           (isa<LoadInst>(I) || (isa<StoreInst>(I) && U.getOperandNo() == 1));
  });
}

/// The innermost part of \p Whole that describes the bytes at \p Offset.
const Part *partAt(const Part &Whole, int64_t Offset) {
  if (Offset < 0 || (Whole.Bytes != 0 && Offset >= Whole.Bytes))
    return nullptr;
  if (Whole.Is == Part::Array)
    return partAt(*Whole.Members[0],
                  Offset % std::max<int64_t>(Whole.Members[0]->Bytes, 1));
  if (Whole.Is != Part::Record)
    return &Whole;
  for (const Part *Member : Whole.Members)
    if (const Part *Found = partAt(*Member, Offset - Member->Offset))
      return Found;
  return nullptr;
}

/// Whether the integer \p V may come from the earlier contents of a variable.
bool readsVariable(Value *V, const PlainVariable &Variable) {
  SmallVector<Value *> Pending = {V};
  SmallPtrSet<Value *, 16> Seen;
  while (!Pending.empty()) {
    auto *I = dyn_cast<Instruction>(Pending.pop_back_val());
    if (!I || !Seen.insert(I).second)
      continue;
    if (any_of(Variable.Accesses, [&](auto Each) { return Each.At == I; }))
      return true;
    append_range(Pending, I->operands());
  }
  return false;
}

bool isAssignedOnce(const PlainVariable &Variable, PlainVariable::Access Store,
                    const DominatorTree &Tree) {
  return all_of(Variable.Accesses, [&](PlainVariable::Access Other) {
    return Other.Offset != Store.Offset || Other.At == Store.At ||
           (isa<LoadInst>(Other.At) && Tree.dominates(Store.At, Other.At));
  });
}

/// Whether each place is always accessed as one type. Otherwise the variable
/// is inspected as bits, which only its cell can tell.
bool hasOneTypeAtEachPlace(const PlainVariable &Variable) {
  auto SizeOf = [](Instruction *I) {
    return static_cast<int64_t>(
        I->getDataLayout().getTypeStoreSize(getLoadStoreType(I)));
  };
  SmallVector<PlainVariable::Access> Sorted = Variable.Accesses;
  sort(Sorted, [](auto A, auto B) { return A.Offset < B.Offset; });
  return all_of(zip(Sorted, drop_begin(Sorted)), [&](auto Pair) {
    auto [A, B] = Pair;
    return A.Offset == B.Offset
               ? getLoadStoreType(A.At) == getLoadStoreType(B.At)
               : A.Offset + SizeOf(A.At) <= B.Offset;
  });
}

/// Gives \p Marked the later uses of the value that it marks.
void standIn(CallInst &Marked, const Part &Of, const DominatorTree &Tree) {
  Value *Plain = Marked.getArgOperand(0);
  if (!isa<Constant>(Plain) && !Of.Says.Type && !Of.Says.Disabled)
    Plain->replaceUsesWithIf(
        &Marked, [&](Use &Later) { return Tree.dominates(&Marked, Later); });
}

void markStore(StoreInst &Store, const Part &Of, unsigned Life,
               const PlainVariable &Variable, const DominatorTree &Tree) {
  Value *Stored = Store.getValueOperand();
  Type *Ty = Stored->getType();
  if (Ty->isPointerTy())
    insertMark({Mark::Pointer, &Of, 0}, Stored, &Store);
  else if (isReal(Ty))
    markStoredValue({Mark::Value, &Of, Life}, Store, Tree);
  else if (Ty->isIntegerTy() && Of.IsInteger && Of.Says.Range &&
           !isa<Constant>(Stored) && !readsVariable(Stored, Variable))
    insertMark({Mark::Integer, &Of, 0}, Stored, &Store);
}

} // namespace

CallInst *insertMark(Mark New, Value *Marked, Instruction *Before) {
  IRBuilder<> Builder(Before);
  Type *Ty = Marked->getType();
  bool Returns = New.Is == Mark::Value || New.Is == Mark::Stored;
  std::string Name = MarkNames[New.Is].str();
  raw_string_ostream(Name) << '.' << *Ty;
  FunctionCallee Callee = Before->getModule()->getOrInsertFunction(
      Name, Returns ? Ty : Builder.getVoidTy(), Ty, Builder.getInt32Ty(),
      Builder.getInt32Ty());
  auto *F = cast<Function>(Callee.getCallee());
  F->setDoesNotThrow();
  F->setWillReturn();
  F->setNoSync();
  F->setDoesNotFreeMemory();
  F->addFnAttr(Attribute::NoCallback);
  F->addFnAttr("call-inline-cost", "0");
  // A mark that returns nothing needs an effect, or it would be deleted.
  if (New.Is == Mark::Object)
    F->setMemoryEffects(MemoryEffects::inaccessibleOrArgMemOnly());
  else
    F->setMemoryEffects(Returns ? MemoryEffects::none()
                                : MemoryEffects::inaccessibleMemOnly());
  if (Ty->isPointerTy())
    F->addParamAttr(
        0, Attribute::getWithCaptureInfo(F->getContext(), CaptureInfo::none()));
  return Builder.CreateCall(Callee, {Marked, Builder.getInt32(New.Of->Id),
                                     Builder.getInt32(New.Life)});
}

void markStoredValue(Mark New, StoreInst &Store, const DominatorTree &Tree) {
  Value *Stored = Store.getValueOperand();
  CallInst *Marked = insertMark(New, Stored, &Store);
  Store.setOperand(0, Marked);
  standIn(*Marked, *New.Of, Tree);
}

void weakenMarks(Program &Whole) {
  for (Module *Code : Whole.modules())
    for (Function &F : *Code)
      if (markKind(F) == Mark::Object)
        F.setMemoryEffects(MemoryEffects::inaccessibleMemOnly());
}

void markGlobals(Module &Code,
                 ArrayRef<std::pair<GlobalVariable *, const Part *>> Globals) {
  SmallVector<Constant *> Entries;
  for (auto [Global, Of] : Globals)
    Entries.push_back(ConstantStruct::getAnon(
        {Global,
         ConstantInt::get(Type::getInt32Ty(Code.getContext()), Of->Id)}));
  if (Entries.empty())
    return;
  Constant *Table = ConstantStruct::getAnon(Entries);
  auto *Holder =
      new GlobalVariable(Code, Table->getType(), true,
                         GlobalValue::ExternalLinkage, Table, GlobalMarksName);
  Holder->setSection("llvm.metadata");
}

SmallVector<std::pair<GlobalVariable *, const Part *>>
Seeds::globals(Module &Code) const {
  SmallVector<std::pair<GlobalVariable *, const Part *>> Result;
  if (GlobalVariable *Holder = Code.getNamedGlobal(GlobalMarksName))
    for (Value *Operand : Holder->getInitializer()->operands()) {
      auto *Entry = cast<User>(Operand);
      Result.push_back({cast<GlobalVariable>(Entry->getOperand(0)),
                        &Parts[constantAt(*Entry, 1)]});
    }
  return Result;
}

std::optional<Mark> Seeds::markOf(const Value &V) const {
  const auto *Site = dyn_cast<CallInst>(&V);
  const Function *Callee = Site ? Site->getCalledFunction() : nullptr;
  std::optional<Mark::Kind> Kind = Callee ? markKind(*Callee) : std::nullopt;
  if (!Kind)
    return std::nullopt;
  return Mark{*Kind, &Parts[constantAt(*Site, 1)], constantAt(*Site, 2)};
}

void Seeds::markValues(Program &Whole) {
  for (Function *F : Whole.functions()) {
    // A mere name for a value must not hide that two expressions are the same.
    for (Instruction &I : instructions(*F))
      if (std::optional<Mark> Found = markOf(I);
          Found && Found->Is == Mark::Value && !Found->Of->Says.Range)
        standIn(cast<CallInst>(I), *Found->Of, Whole.dominators(*F));
    SmallVector<AllocaInst *> Locals;
    for (Instruction &I : F->getEntryBlock())
      if (auto *Local = dyn_cast<AllocaInst>(&I))
        Locals.push_back(Local);
    for (AllocaInst *Local : Locals) {
      PlainVariable Variable;
      if (!Variable.collect(*Local, 0, *this) || Variable.Marks.empty() ||
          !hasOneTypeAtEachPlace(Variable))
        continue;
      SmallDenseMap<int64_t, unsigned> LifeAt;
      for (PlainVariable::Access Each : Variable.Accesses) {
        auto *Store = dyn_cast<StoreInst>(Each.At);
        if (!Store)
          continue;
        unsigned &Life = LifeAt[Each.Offset];
        if (Life == 0 && !isAssignedOnce(Variable, Each, Whole.dominators(*F)))
          Life = ++Lives;
        SmallPtrSet<const Part *, 2> Applied;
        for (auto [Site, Start] : Variable.Marks)
          if (const Part *Of =
                  partAt(Parts[constantAt(*Site, 1)], Each.Offset - Start);
              Of && Applied.insert(Of).second)
            markStore(*Store, *Of, Life, Variable, Whole.dominators(*F));
      }
      for (auto [Site, Start] : Variable.Marks)
        Site->eraseFromParent();
    }
  }
}

const Part &Seeds::addFinalRange(Seed Origin, std::string Name,
                                 Interval Range) {
  Part &New = Parts.emplace_back();
  New.Id = Parts.size() - 1;
  New.Origin = &Sources.emplace_back(std::move(Origin));
  New.Name = std::move(Name);
  New.Says.Range = Range;
  New.Says.Final = true;
  return New;
}

void removeMarks(Program &Whole) {
  for (Module *Code : Whole.modules()) {
    if (GlobalVariable *Holder = Code->getNamedGlobal(GlobalMarksName))
      Holder->eraseFromParent();
    removeReceiverMarks(*Code);
    for (Function &F : make_early_inc_range(*Code)) {
      if (!markKind(F))
        continue;
      for (User *U : make_early_inc_range(F.users())) {
        if (!U->getType()->isVoidTy())
          U->replaceAllUsesWith(U->getOperand(0));
        cast<Instruction>(U)->eraseFromParent();
      }
      F.eraseFromParent();
    }
  }
}

} // namespace taffo
