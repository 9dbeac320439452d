// The code is instrumented as the front end wrote it, so that the profile has
// every value that a build for any board may be left with.

#include "profile/Instrument.h"

#include "memory/Cloning.h"
#include "profile/Sites.h"
#include "profile/Text.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Format.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace taffo {
namespace {

/// Ahead of the program's own constructors, and so after its destructors.
constexpr int ConstructorPriority = 101;

/// Writes the lines that say what each tally is of.
class Description {
public:
  explicit Description(const Sites &Known);
  unsigned numberOf(const Place &At);
  unsigned sites() const { return Numbers.size(); }
  const std::string &text() const { return Text; }

private:
  unsigned contextOf(unsigned Function, ArrayRef<Frame> Context);

  const Sites &Known;
  std::string Text;
  raw_string_ostream Out{Text};
  std::map<std::pair<unsigned, std::vector<Frame>>, unsigned> Contexts;
  std::map<std::pair<unsigned, unsigned>, unsigned> Numbers;
};

Description::Description(const Sites &Known) : Known(Known) {
  Out << profile::Magic << profile::Version << '\n';
  for (const SourceFunction &Each : Known.functions())
    Out << "function " << Each.Name << ' '
        << format_hex_no_prefix(Each.SequenceHash, profile::WordDigits) << ' '
        << format_hex_no_prefix(Each.OutlineHash, profile::WordDigits) << ' '
        << Each.File << '\n';
}

unsigned Description::contextOf(unsigned Function, ArrayRef<Frame> Context) {
  std::pair Key(Function, Context.vec());
  if (auto Found = Contexts.find(Key); Found != Contexts.end())
    return Found->second;
  if (Context.empty()) {
    Out << "context " << Function << '\n';
  } else {
    auto [Caller, Ordinal] = Context.front();
    unsigned Outer = contextOf(Caller, Context.drop_front());
    const auto &Calls = Known.functions()[Caller].Calls;
    auto Alike = Calls.find(Known.functions()[Function].Name);
    Out << "context " << Function << ' ' << Outer << ' ' << Ordinal << ' '
        << (Alike == Calls.end() ? 0 : Alike->second) << '\n';
  }
  return Contexts.try_emplace(Key, Contexts.size()).first->second;
}

unsigned Description::numberOf(const Place &At) {
  unsigned Context = contextOf(At.Function, At.Context);
  auto [Entry, IsNew] = Numbers.try_emplace({Context, At.Site}, Numbers.size());
  const Position &Where = Known.functions()[At.Function].Sites[At.Site];
  if (IsNew)
    Out << "site " << Context << ' ' << At.Site << ' ' << Where.Line << ' '
        << Where.Column << ' ' << Where.Kind << ' ' << Where.Repeat << '\n';
  return Entry->second;
}

/// The values that tuning could still meet. A variable that lives in a register
/// leaves no loads and stores, and a call that we see into has its result.
std::vector<Value *> valuesIn(Function &F, const Program &Whole) {
  DenseSet<const Value *> InRegisters;
  std::vector<Value *> Values;
  for (Argument &Parameter : F.args())
    if (isReal(Parameter.getType()))
      Values.push_back(&Parameter);
  for (Instruction &I : instructions(F)) {
    auto *Site = dyn_cast<CallBase>(&I);
    if (auto *Local = dyn_cast<AllocaInst>(&I);
        Local && isAllocaPromotable(Local))
      InRegisters.insert(Local);
    if (!InRegisters.contains(getLoadStorePointerOperand(&I)) &&
        !(Site && (Site->isMustTailCall() || isa<CallBrInst>(Site) ||
                   (Site->getCalledFunction() &&
                    Whole.isClosed(*Site->getCalledFunction())))))
      Values.push_back(&I);
  }
  return Values;
}

void record(Value &Of, GlobalVariable &Tallies, unsigned Index) {
  IRBuilder<> Builder(Of.getContext());
  auto *I = dyn_cast<Instruction>(&Of);
  if (!I)
    Builder.SetInsertPointPastAllocas(cast<Argument>(Of).getParent());
  else if (auto *Invoke = dyn_cast<InvokeInst>(I))
    Builder.SetInsertPoint(
        SplitEdge(I->getParent(), Invoke->getNormalDest())->getTerminator());
  else
    Builder.SetInsertPoint(I->getNextNode());
  FunctionCallee Record = Tallies.getParent()->getOrInsertFunction(
      "__taffo_profile_record", Builder.getVoidTy(), Builder.getPtrTy(),
      Builder.getDoubleTy());
  // The operand of a store may be a variable that was never set.
  Value *Real =
      Builder.CreateFreeze(isa<StoreInst>(Of) ? I->getOperand(0) : &Of);
  Builder
      .CreateCall(Record,
                  {Builder.CreateConstGEP1_32(Builder.getInt8Ty(), &Tallies,
                                              Index * sizeof(profile::Tally)),
                   Builder.CreateFPExt(Real, Builder.getDoubleTy())})
      ->setDoesNotThrow();
}

GlobalVariable *addTallies(Module &Code, unsigned Count, const Twine &Name,
                           GlobalValue::LinkageTypes Linkage) {
  auto *Ty = ArrayType::get(Type::getInt8Ty(Code.getContext()),
                            Count * sizeof(profile::Tally));
  auto *Tallies = new GlobalVariable(Code, Ty, false, Linkage,
                                     Constant::getNullValue(Ty), Name);
  Tallies->setAlignment(Align(alignof(profile::Tally)));
  return Tallies;
}

/// A function without parameters that makes each of \p Calls.
Function *
addCaller(Module &Code,
          ArrayRef<std::pair<StringRef, SmallVector<Value *, 3>>> Calls) {
  IRBuilder<> Builder(Code.getContext());
  Function *New = Function::createWithDefaultAttr(
      FunctionType::get(Builder.getVoidTy(), false),
      GlobalValue::InternalLinkage, 0, "taffo.profile", &Code);
  Builder.SetInsertPoint(BasicBlock::Create(Code.getContext(), "", New));
  for (const auto &[Name, Arguments] : Calls) {
    auto Types =
        map_to_vector(Arguments, [](Value *V) { return V->getType(); });
    Builder.CreateCall(
        Code.getOrInsertFunction(
            Name, FunctionType::get(Name == "atexit" ? Builder.getInt32Ty()
                                                     : Builder.getVoidTy(),
                                    Types, false)),
        Arguments);
  }
  Builder.CreateRetVoid();
  return New;
}

Constant *addText(Module &Code, StringRef Text) {
  Constant *Bytes = ConstantDataArray::getString(Code.getContext(), Text);
  return new GlobalVariable(Code, Bytes->getType(), true,
                            GlobalValue::PrivateLinkage, Bytes);
}

/// Adds a profile::Table, and the code that starts and finishes it.
void addTable(const Description &Lines, GlobalVariable &Tallies,
              const GlobalVariable *OnDevice) {
  Module &Code = *Tallies.getParent();
  IRBuilder<> Builder(Code.getContext());
  Constant *Null = Constant::getNullValue(Builder.getPtrTy());
  Constant *Count = Builder.getInt32(Lines.sites()), *Fetch = Null;
  if (OnDevice)
    Fetch = addCaller(
        Code, {{"__taffo_profile_fetch",
                {addText(Code, OnDevice->getName()), &Tallies, Count}}});
  Constant *Fields = ConstantStruct::getAnon(
      {addText(Code, Lines.text()), &Tallies, Fetch, Null,
       Builder.getInt32(Lines.text().size()), Count});
  auto *Table = new GlobalVariable(Code, Fields->getType(), false,
                                   GlobalValue::PrivateLinkage, Fields);
  Function *Finish = addCaller(Code, {{"__taffo_profile_finish", {Table}}});
  appendToGlobalCtors(Code,
                      addCaller(Code, {{"__taffo_profile_start", {Table}},
                                       {"atexit", {Finish}}}),
                      ConstructorPriority);
}

} // namespace

void instrument(Program &Whole) {
  Sites Known(Whole);
  Whole.run("globaldce");
  cloneByContext(Whole);
  Description Lines(Known);
  std::vector<std::tuple<Value *, Module *, unsigned>> Recorded;
  for (Function *F : Whole.functions())
    for (Value *Each : valuesIn(*F, Whole))
      if (std::optional<Place> At = Known.placeOf(*Each))
        Recorded.emplace_back(Each, F->getParent(), Lines.numberOf(*At));

  Module *Main = Whole.modules().front();
  GlobalVariable *OnMain = addTallies(*Main, Lines.sites(), "taffo.tallies",
                                      GlobalValue::InternalLinkage);
  GlobalVariable *OnDevice = nullptr;
  for (auto [Each, Code, Index] : Recorded) {
    // The host finds them by name, among those of other pieces.
    if (Code != Main && !OnDevice)
      OnDevice = addTallies(
          *Code, Lines.sites(),
          "__taffo_tallies_" +
              utohexstr(profile::Checksum()
                            .add(Lines.text().data(), Lines.text().size())
                            .value()),
          GlobalValue::ExternalLinkage);
    record(*Each, Code == Main ? *OnMain : *OnDevice, Index);
  }
  addTable(Lines, *OnMain, OnDevice);
  Whole.changed();
}

} // namespace taffo
