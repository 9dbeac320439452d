// When a version gives up, float starts the batch again. That is right only if
// all that the kernel changes lies in the arrays that it is passed.

#include "versions/Signature.h"

#include "annotations/Seeds.h"
#include "annotations/SourceType.h"
#include "numeric/MathFunction.h"
#include "program/Catalogue.h"
#include "report/DescribeErrors.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace taffo {
namespace {

using autotune::detail::Field;
using autotune::detail::MaxParameters;
using autotune::detail::MaxVariables;

/// Each element of an array of structs inside a struct takes fields of its own.
constexpr size_t MostFields = 4096;

/// The parameters in order; null for one that the source doesn't describe.
SmallVector<const DILocalVariable *> parametersOf(const Function &Kernel) {
  const DISubprogram *Source = Kernel.getSubprogram();
  SmallVector<const DILocalVariable *> All(
      Source->getType()->getTypeArray().size() - 1);
  for (const Instruction &I : instructions(Kernel))
    for (const DbgVariableRecord &Each : filterDbgVars(I.getDbgRecordRange()))
      if (const DILocalVariable *Variable = Each.getVariable();
          Variable->getScope() == Source && Variable->isParameter())
        All[Variable->getArg() - 1] = Variable;
  return All;
}

SourceType withoutArrays(SourceType Type) {
  while (Type.kind() == SourceType::Array)
    Type = Type.element();
  return Type;
}

/// The type of each element of the argument for a parameter.
SourceType elementOf(const DILocalVariable &Parameter) {
  SourceType Type(Parameter.getType());
  return withoutArrays(Type.kind() == SourceType::Pointer ? Type.element()
                                                          : Type);
}

/// None if \p Type holds pointers, or what is not known.
std::optional<std::string> blankPattern(SourceType Type) {
  Type = withoutArrays(Type);
  if (Type.kind() != SourceType::Record)
    return Type.kind() == SourceType::Number ? std::optional("scalar()")
                                             : std::nullopt;
  std::vector<std::string> Members;
  for (const SourceType::Member &Each : Type.members()) {
    std::optional<std::string> Inner = blankPattern(Each.Type);
    if (!Inner)
      return std::nullopt;
    Members.push_back(Each.IsBitField ? "void" : *Inner);
  }
  return Members.empty() ? "scalar()" : "struct[" + join(Members, ",") + "]";
}

Error refuse(const Function &Kernel, const DILocation *At, const Twine &Why) {
  const DISubprogram *Source = Kernel.getSubprogram();
  bool IsPlaced = At && At->getLine() != 0;
  return createStringError(
      (IsPlaced ? At->getFilename() : Source->getFilename()) + ":" +
      Twine(IsPlaced ? At->getLine() : Source->getLine()) + ": kernel '" +
      Kernel.getName() + "' " + Why);
}

/// Whether \p Callee is of the math library, or is one of the compiler's
/// helpers for complex numbers. LLVM has attributes for only some of these.
bool isMathematics(const Function &Callee) {
  StringRef Name = Callee.getName();
  if (is_contained({"__mulsc3", "__muldc3", "__divsc3", "__divdc3"}, Name))
    return true;
  Name.consume_back("f");
  if (is_contained({"lround", "llround", "lrint", "llrint", "erfc", "lgamma",
                    "nextafter", "cabs", "carg"},
                   Name) ||
      (Name.consume_front("c") && findMathFunction(Name)))
    return true;
  TargetLibraryInfoImpl Library(Callee.getParent()->getTargetTriple());
  LibFunc Known{};
  ArrayRef<Type *> Taken = Callee.getFunctionType()->params();
  return TargetLibraryInfo(Library).getLibFunc(Callee, Known) &&
         any_of(Taken, [](Type *Ty) { return Ty->isFloatingPointTy(); }) &&
         none_of(Taken, [](Type *Ty) { return Ty->isPointerTy(); });
}

bool isHarmless(const CallBase &Site) {
  const Function *Callee = Site.getCalledFunction();
  if (Site.isInlineAsm())
    return false;
  if (!Callee || !Callee->isDeclaration() || Callee->isIntrinsic() ||
      Site.doesNotReturn() || findMathFunction(mathNameOf(Site)) ||
      isMathematics(*Callee))
    return true;
  return Site.getMemoryEffects()
      .getWithoutLoc(IRMemLocation::ArgMem)
      .getWithoutLoc(IRMemLocation::ErrnoMem)
      .doesNotAccessMemory();
}

const Instruction *findUse(const Value &Of) {
  for (const User *U : Of.users())
    if (const auto *At =
            isa<ConstantExpr>(U) ? findUse(*U) : dyn_cast<Instruction>(U))
      return At;
  return nullptr;
}

Error checkEffects(const Function &Kernel) {
  for (const Function &F : *Kernel.getParent())
    for (const Instruction &I : instructions(F))
      if (const auto *Site = dyn_cast<CallBase>(&I); Site && !isHarmless(*Site))
        return refuse(Kernel, I.getDebugLoc(),
                      (Site->isInlineAsm()
                           ? "has inline assembly"
                           : "calls '" +
                                 demangle(Site->getCalledOperand()->getName()) +
                                 "'") +
                          ", which can't be undone when a version gives up; "
                          "add its source to the kernel, or leave it to the "
                          "caller");
  for (const GlobalVariable &Each : Kernel.getParent()->globals())
    if (!Each.use_empty() && (Each.isDeclaration() || !Each.isConstant())) {
      const Instruction *At = findUse(Each);
      return refuse(Kernel, At ? At->getDebugLoc().get() : nullptr,
                    "uses the global '" + demangle(Each.getName()) +
                        "', which its versions could not share; pass it as an "
                        "argument");
    }
  return Error::success();
}

/// Hands the numbers in a parameter to the variables that describe them.
class FieldFinder {
public:
  FieldFinder(Signature &Into, const DILocalVariable &Parameter)
      : Into(Into), Parameter(Parameter) {}
  void run() { visit(elementOf(Parameter), Parameter.getName().str(), 0); }

private:
  void visit(SourceType Type, const std::string &Name, int64_t Offset);

  Signature &Into;
  const DILocalVariable &Parameter;
  size_t Visited = 0;
};

void FieldFinder::visit(SourceType Type, const std::string &Name,
                        int64_t Offset) {
  SourceType Element = withoutArrays(Type);
  int64_t Bytes = Element.bytes();
  if (Bytes == 0 || Type.bytes() == 0 || ++Visited > MostFields)
    return;
  if (Element.kind() == SourceType::Record) {
    for (int64_t At = 0; At < Type.bytes() && Visited <= MostFields;
         At += Bytes)
      for (const SourceType::Member &Each : Element.members())
        if (!Each.IsBitField)
          visit(Each.Type, Each.Name.empty() ? Name : Name + "." + Each.Name,
                Offset + At + Each.Offset);
    return;
  }
  // An annotation of a whole struct describes the reals in it.
  auto Owner = find_if(Into.Variables, [&](const KernelVariable &Each) {
    return Each.IsInteger == Element.isInteger() &&
           (Name == Each.Name || Name.starts_with(Each.Name + "."));
  });
  if (Owner == Into.Variables.end() || Bytes > 8 ||
      !(Element.isInteger() || Element.isReal()))
    return;
  Owner->Parameter = Parameter.getArg() - 1;
  Owner->Fields.push_back(
      {Element.isUnsigned()  ? Field::Unsigned
       : Element.isInteger() ? Field::Signed
                             : Field::Real,
       static_cast<uint32_t>(Bytes),
       static_cast<uint32_t>(Type.bytes() / Bytes),
       static_cast<uint32_t>(Offset),
       static_cast<uint32_t>(elementOf(Parameter).bytes())});
}

/// That each name in maxError is a target's.
Error checkBudgetNames(const Seeds &Annotations, const Board &Profile) {
  Report Names;
  for (const Seed &Each : Annotations.sources())
    if (Each.Target)
      Names.Targets.emplace_back().Name = *Each.Target;
  return checkBudgets(Names, Profile, /*IsWhole=*/true);
}

} // namespace

Expected<std::vector<ParameterAnnotation>>
blankAnnotations(const Function &Kernel) {
  if (!Kernel.getSubprogram())
    return createStringError("kernel '" + Kernel.getName() +
                             "' has no debug information; compile it with "
                             "taffo, and without the nodebug attribute");
  if (Kernel.isVarArg() || Kernel.arg_empty() ||
      Kernel.arg_size() > MaxParameters)
    return refuse(Kernel, nullptr,
                  "must have 1 to " + Twine(MaxParameters) + " parameters");
  SourceType Result(Kernel.getSubprogram()->getType()->getTypeArray()[0]);
  if (Result.kind() != SourceType::Unknown &&
      (Result.kind() != SourceType::Number || Result.bytes() > 8))
    return refuse(Kernel, nullptr,
                  "must return nothing, or a number of at most 8 bytes; write "
                  "the result through a pointer");

  std::vector<ParameterAnnotation> All;
  for (const DILocalVariable *Each : parametersOf(Kernel)) {
    if (!Each || Each->getName().empty())
      return refuse(Kernel, nullptr, "has a parameter without a name");
    SourceType Type(Each->getType());
    std::optional<std::string> Pattern = blankPattern(elementOf(*Each));
    if (!Pattern || (Type.kind() != SourceType::Pointer &&
                     (Type.kind() != SourceType::Number || Type.bytes() > 8)))
      return refuse(
          Kernel, nullptr,
          "can't take '" + Each->getName() +
              "'; a parameter must be a number of at most 8 bytes, or "
              "point to numbers or to structs without pointers");
    All.push_back({Each->getName().str(), *Pattern});
  }
  return All;
}

Expected<Signature> readSignature(Side In, StringRef Name,
                                  const Board &Profile) {
  Function &Kernel = *In.Code->getFunction(Name);
  SmallVector<const DILocalVariable *> Parameters = parametersOf(Kernel);
  Program Whole;
  Whole.add(*In.Code, In.Target, Profile.Main);
  Expected<Seeds> Annotations = Seeds::read(Whole);
  if (!Annotations)
    return Annotations.takeError();
  if (Error Problem = checkBudgetNames(*Annotations, Profile))
    return Problem;
  removeMarks(Whole);
  Whole.run("globaldce,inferattrs,function(sroa,early-cse),globalopt,"
            "cgscc(inline,function(sroa),function-attrs),globaldce");
  if (Error Problem = checkEffects(Kernel))
    return Problem;

  Signature Result;
  SmallVector<bool> IsFinal;
  for (const Part &Each : Annotations->parts())
    if (Each.Is == Part::Numbers && Each.Origin->Function == Name &&
        Result.Variables.size() < MaxVariables &&
        none_of(Result.Variables,
                [&](const auto &Known) { return Known.Name == Each.Name; })) {
      Result.Variables.push_back(
          {Each.Name, Each.Says.Range.has_value(), Each.IsInteger});
      IsFinal.push_back(Each.Says.Final);
    }
  for (auto [Passed, Source] : zip(Kernel.args(), Parameters))
    if (!Passed.hasAttribute(Attribute::WriteOnly) &&
        !Passed.hasAttribute(Attribute::ReadNone))
      FieldFinder(Result, *Source).run();
  // A final range is for state and scratch, whose first contents say little.
  for (auto [Each, Final] : zip(Result.Variables, IsFinal))
    if (Argument *Passed = Kernel.getArg(Each.Parameter);
        Final && Passed->getType()->isPointerTy() && !Passed->onlyReadsMemory())
      Each.Fields.clear();
  return Result;
}

} // namespace taffo
