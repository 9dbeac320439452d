// Reads the three forms in which Clang emits annotations, matches each with
// the type of what it annotates, and leaves a mark in its place.

#include "annotations/Seeds.h"
#include "annotations/SourceType.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace llvm;

namespace taffo {
namespace {

/// What an annotation is attached to.
struct Annotated {
  std::string Name;
  std::string Function;
  const DIType *Type = nullptr;
  /// For want of a type.
  int64_t Bytes = 0;
  bool IsParameter = false;
};

StringRef stringAt(const User &Entry, unsigned Index) {
  StringRef Text;
  getConstantStringInfo(Entry.getOperand(Index), Text);
  return Text;
}

unsigned lineOf(const User &Entry) {
  return cast<ConstantInt>(Entry.getOperand(3))->getZExtValue();
}

Annotated describe(const DIVariable &Variable) {
  const auto *Scope = dyn_cast_or_null<DILocalScope>(Variable.getScope());
  return {Variable.getName().str(),
          Scope ? Scope->getSubprogram()->getName().str() : "",
          Variable.getType(), 0,
          isa<DILocalVariable>(Variable) &&
              cast<DILocalVariable>(Variable).isParameter()};
}

Annotated describeLocal(Value &Address) {
  for (DbgVariableRecord *Declare : findDVRDeclares(&Address))
    return describe(*Declare->getVariable());
  return {Address.getName().str(), "", nullptr};
}

Annotated describeGlobal(GlobalVariable &Global) {
  SmallVector<DIGlobalVariableExpression *> Descriptions;
  Global.getDebugInfo(Descriptions);
  if (!Descriptions.empty())
    return describe(*Descriptions.front()->getVariable());
  return {Global.getName().str(), "", nullptr};
}

Annotated describeResult(Function &F) {
  const DISubprogram *Source = F.getSubprogram();
  if (!Source || !Source->getType() ||
      Source->getType()->getTypeArray().size() == 0)
    return {F.getName().str() + "()", "", nullptr};
  return {Source->getName().str() + "()", Source->getName().str(),
          Source->getType()->getTypeArray()[0]};
}

} // namespace

class SeedReader {
public:
  explicit SeedReader(Seeds &Result) : Result(Result) {}
  Error read(Module &Code);

private:
  Expected<const Part *> match(const Pattern &Data, SourceType Type,
                               const std::string &Name, int64_t Offset);
  /// Null for another tool's annotation.
  Expected<const Part *> partFor(const User &Entry, const Annotated &On);
  Annotated describeField(IntrinsicInst &Site);
  Error readCall(IntrinsicInst &Site);
  Error readGlobals(Module &Code);
  void markResult(Function &F, const Part &Of);

  Seeds &Result;
  /// A header's annotation is seen once for each file and processor.
  std::map<std::tuple<StringRef, StringRef, unsigned, std::string, int64_t>,
           const Part *>
      Known;
  std::multimap<unsigned, const DIDerivedType *> FieldsByLine;
};

Expected<const Part *> SeedReader::match(const Pattern &Data, SourceType Type,
                                         const std::string &Name,
                                         int64_t Offset) {
  Part &New = Result.Parts.emplace_back();
  New.Id = Result.Parts.size() - 1;
  New.Origin = &Result.Sources.back();
  New.Name = Name;
  New.Offset = Offset;
  New.Bytes = Type.bytes();
  if (Data.Is == Pattern::Scalar) {
    New.Says = Data.Says;
    New.PointeeBytes =
        Type.kind() == SourceType::Pointer ? Type.element().bytes() : 0;
    while (Type.kind() == SourceType::Array ||
           Type.kind() == SourceType::Pointer)
      Type = Type.element();
    New.IsInteger = Type.isInteger();
    New.IsUnsigned = Type.isUnsigned();
    Part &Bare = Result.Parts.emplace_back(New);
    Bare.Id = Result.Parts.size() - 1;
    Bare.Says = Facts();
    Bare.Says.Disabled = New.Says.Disabled;
    Bare.Says.Error = New.Says.Error;
    New.Bare = &Bare;
    return &New;
  }

  if (Type.kind() == SourceType::Array || Type.kind() == SourceType::Pointer) {
    New.Is = Type.kind() == SourceType::Array ? Part::Array : Part::Pointer;
    Expected<const Part *> Element = match(Data, Type.element(), Name, 0);
    if (!Element)
      return Element.takeError();
    New.Members.push_back(*Element);
    return &New;
  }
  if (Type.kind() == SourceType::Unknown)
    return createStringError("expected scalar(...), since the members of '" +
                             Name + "' are not known here");
  if (Type.kind() != SourceType::Record)
    return createStringError("expected scalar(...), since '" + Name +
                             "' is not a struct");

  New.Is = Part::Record;
  std::vector<SourceType::Member> Members = Type.members();
  // A wrapper such as std::array or std::complex stands for what it holds.
  std::optional<SourceType::Member> Held = Type.ownedData();
  if (!Held && Members.size() == 1 && Data.Members.size() > 1 &&
      Members[0].Type.kind() != SourceType::Number)
    Held = Members[0];
  if (Held) {
    Expected<const Part *> Inner = match(Data, Held->Type, Name, Held->Offset);
    if (!Inner)
      return Inner.takeError();
    New.Members.push_back(*Inner);
    return &New;
  }
  if (Members.size() != Data.Members.size())
    return createStringError("expected " + Twine(Members.size()) +
                             " patterns in struct[...], one "
                             "for each member of " +
                             Type.name() + ", found " +
                             Twine(Data.Members.size()) +
                             "; write void for a member to skip");
  for (auto [Member, Inner] : zip(Members, Data.Members)) {
    if (Inner.Is == Pattern::Void || Member.IsBitField)
      continue;
    Expected<const Part *> Matched = match(
        Inner, Member.Type,
        Member.Name.empty() ? Name : Name + "." + Member.Name, Member.Offset);
    if (!Matched)
      return Matched.takeError();
    New.Members.push_back(*Matched);
  }
  return &New;
}

Expected<const Part *> SeedReader::partFor(const User &Entry,
                                           const Annotated &On) {
  StringRef Text = stringAt(Entry, 1), File = stringAt(Entry, 2);
  auto [Slot, IsNew] = Known.try_emplace(
      {Text, File, lineOf(Entry), On.Name, SourceType(On.Type).bytes()});
  if (!IsNew)
    return Slot->second;

  auto Locate = [&](Error Cause) {
    constexpr size_t LongestQuoted = 200;
    return createStringError(File + ":" + Twine(lineOf(Entry)) +
                             ": in the annotation \"" +
                             Text.take_front(LongestQuoted) + "\" of '" +
                             On.Name + "': " + toString(std::move(Cause)));
  };
  Expected<std::optional<Annotation>> Parsed = parseAnnotation(Text);
  if (!Parsed)
    return Locate(Parsed.takeError());
  const std::optional<Annotation> &Ours = *Parsed;
  if (!Ours)
    return nullptr;
  Result.Sources.push_back(
      {File.str(), lineOf(Entry), On.Function, Ours->Target});
  Result.Sources.back().IsParameter = On.IsParameter;
  Expected<const Part *> Root =
      match(Ours->Data, SourceType(On.Type), On.Name, 0);
  if (!Root)
    return Locate(Root.takeError());
  if (!On.Type)
    Result.Parts[(*Root)->Id].Bytes = On.Bytes;
  return Slot->second = *Root;
}

/// Nothing links a field's annotation to its debug information but the line,
/// and among the fields on one line, the offset and the size.
Annotated SeedReader::describeField(IntrinsicInst &Site) {
  const DataLayout &Layout = Site.getDataLayout();
  Value *Address = Site.getArgOperand(0);
  while (auto *Earlier = dyn_cast<IntrinsicInst>(Address))
    Address = Earlier->getArgOperand(0);
  uint64_t Offset = 0, Bytes = 0;
  if (auto *Step = dyn_cast<GEPOperator>(Address);
      Step && Step->getSourceElementType()->isStructTy()) {
    APInt Distance(Layout.getIndexTypeSizeInBits(Step->getType()), 0);
    if (Step->accumulateConstantOffset(Layout, Distance))
      Offset = Distance.getZExtValue();
    Bytes = Layout.getTypeAllocSize(Step->getResultElementType());
  }
  // In a constant address Clang leaves out the step to a first member, so the
  // step that is seen may be that to the struct around it.
  auto Misfit = [&](const DIDerivedType *Member) {
    bool IsThere = Member->getOffsetInBits() == Offset * 8;
    return std::tuple(!IsThere || Member->getSizeInBits() != Bytes * 8,
                      !IsThere && Member->getOffsetInBits() != 0,
                      Member->getSizeInBits());
  };
  const DIDerivedType *Best = nullptr;
  auto [First, Last] = FieldsByLine.equal_range(lineOf(Site));
  for (auto [Line, Member] : make_range(First, Last))
    if (sys::path::filename(stringAt(Site, 2)) ==
            sys::path::filename(Member->getFilename()) &&
        (!Best || Misfit(Member) < Misfit(Best)))
      Best = Member;
  if (Best)
    return {Best->getName().str(), "", Best->getBaseType()};
  return {"a field", "", nullptr,
          isa<Instruction>(Address) && Bytes ? static_cast<int64_t>(Bytes) : 1};
}

Error SeedReader::readCall(IntrinsicInst &Site) {
  Value *Address = Site.getArgOperand(0);
  bool IsField = Site.getIntrinsicID() == Intrinsic::ptr_annotation;
  Expected<const Part *> Of =
      partFor(Site, IsField ? describeField(Site) : describeLocal(*Address));
  if (!Of)
    return Of.takeError();
  if (*Of)
    insertMark({Mark::Object, *Of, 0}, Address, &Site);
  // No later tool reads the others, and they would hide their variables.
  if (IsField)
    Site.replaceAllUsesWith(Address);
  Site.eraseFromParent();
  return Error::success();
}

void SeedReader::markResult(Function &F, const Part &Of) {
  for (Argument &Parameter : F.args())
    if (Parameter.hasStructRetAttr() && !F.isDeclaration())
      insertMark({Mark::Object, &Of, 0}, &Parameter,
                 &*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());

  auto MarkUse = [&](Value *Returned, Instruction *Before) -> Value * {
    if (isReal(Returned->getType()))
      return insertMark({Mark::Value, &Of, 0}, Returned, Before);
    if (Returned->getType()->isPointerTy())
      insertMark({Mark::Pointer, &Of, 0}, Returned, Before);
    else if (Returned->getType()->isIntegerTy() && Of.IsInteger &&
             Of.Says.Range)
      insertMark({Mark::Integer, &Of, 0}, Returned, Before);
    return Returned;
  };
  for (BasicBlock &Block : F)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
        Return && Return->getReturnValue() &&
        !Block.getTerminatingMustTailCall())
      Return->setOperand(0, MarkUse(Return->getReturnValue(), Return));
  if (isFollowable(F))
    return;
  for (User *U : F.users())
    if (auto *Site = dyn_cast<CallInst>(U);
        Site && Site->getCalledFunction() == &F && !Site->isMustTailCall()) {
      Value *Marked = MarkUse(Site, Site->getNextNode());
      if (Marked != Site)
        Site->replaceUsesWithIf(
            Marked, [&](Use &Later) { return Later.getUser() != Marked; });
    }
}

Error SeedReader::readGlobals(Module &Code) {
  GlobalVariable *Table = Code.getNamedGlobal("llvm.global.annotations");
  if (!Table)
    return Error::success();
  SetVector<std::pair<GlobalVariable *, const Part *>> Marked;
  DenseSet<std::pair<Function *, const Part *>> Results;
  for (Value *Operand : Table->getInitializer()->operands()) {
    auto &Entry = *cast<User>(Operand);
    Value *Symbol = Entry.getOperand(0)->stripPointerCastsAndAliases();
    auto *Global = dyn_cast<GlobalVariable>(Symbol);
    auto *F = dyn_cast<Function>(Symbol);
    if (!Global && !F)
      continue;
    Expected<const Part *> Of =
        partFor(Entry, F ? describeResult(*F) : describeGlobal(*Global));
    if (!Of)
      return Of.takeError();
    if (*Of && Global)
      Marked.insert({Global, *Of});
    else if (*Of && Results.insert({F, *Of}).second)
      markResult(*F, **Of);
  }
  Table->eraseFromParent();
  markGlobals(Code, Marked.getArrayRef());
  return Error::success();
}

Error SeedReader::read(Module &Code) {
  SmallVector<IntrinsicInst *> Sites;
  bool HasFields = false;
  for (Function &F : Code)
    for (Instruction &I : instructions(F))
      if (auto *Site = dyn_cast<IntrinsicInst>(&I)) {
        bool IsField = Site->getIntrinsicID() == Intrinsic::ptr_annotation;
        HasFields |= IsField;
        if (IsField || Site->getIntrinsicID() == Intrinsic::var_annotation)
          Sites.push_back(Site);
      }

  FieldsByLine.clear();
  DebugInfoFinder Finder;
  if (HasFields)
    Finder.processModule(Code);
  for (const DIType *Type : Finder.types())
    if (Type->getTag() == dwarf::DW_TAG_member)
      FieldsByLine.insert({Type->getLine(), cast<DIDerivedType>(Type)});

  Error Failures = Error::success();
  for (IntrinsicInst *Site : Sites)
    Failures = joinErrors(std::move(Failures), readCall(*Site));
  return joinErrors(std::move(Failures), readGlobals(Code));
}

Expected<Seeds> Seeds::read(Program &Whole) {
  Seeds Result;
  SeedReader Reader(Result);
  for (Module *Code : Whole.modules())
    if (Error Failure = Reader.read(*Code))
      return Failure;
  return Result;
}

} // namespace taffo
