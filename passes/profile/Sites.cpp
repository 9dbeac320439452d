#include "profile/Sites.h"

#include "profile/Text.h"
#include "program/Catalogue.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace taffo {
namespace {

/// Above any that the front end makes.
constexpr unsigned FirstTag = 1 << 16;
constexpr unsigned DeepestContext = 64;

/// A name as one word of a profile.
std::string wordOf(StringRef Name) {
  std::string Word;
  for (char Letter : Name)
    if (isPrint(Letter) && Letter != ' ' && Letter != '%')
      Word += Letter;
    else
      Word += "%" + utohexstr(static_cast<uint8_t>(Letter), false, 2);
  return Word.empty() ? "?" : Word;
}

/// Spells a template's arguments alike, whether size_t is a long or an int.
std::string withPlainIntegers(StringRef Name) {
  auto IsInWord = [](char Letter) { return isAlnum(Letter) || Letter == '_'; };
  std::string Plain;
  while (!Name.empty()) {
    StringRef Word =
        Name.take_front(std::max<size_t>(Name.take_while(IsInWord).size(), 1));
    Name = Name.drop_front(Word.size());
    Plain += isDigit(Word.front()) ? Word.rtrim("UL")
             : Word == "long"      ? "int"
                                   : Word;
  }
  return Plain;
}

/// Mangled names would differ between boards, as size_t does.
std::string qualifiedName(const DISubprogram &Source) {
  std::string Name = Source.getName().str();
  for (const DIScope *Around = Source.getScope();
       Around && !isa<DIFile, DICompileUnit>(Around);
       Around = Around->getScope())
    if (!Around->getName().empty())
      Name = (Around->getName() + "::" + Name).str();
  return wordOf(withPlainIntegers(Name));
}

bool isRegion(const Function &F) {
  StringRef Name = F.getName();
  return F.hasFnAttribute(KernelAttribute) || Name.contains("omp_outlined") ||
         Name.starts_with("__omp_offloading") || Name.starts_with(".omp");
}

std::string kindOf(const Argument &Parameter) {
  return "parameter:" + wordOf(Parameter.getName());
}

/// Empty for what is no site.
std::string kindOf(const Instruction &I) {
  const Value *Real = isa<StoreInst>(I) ? I.getOperand(0) : &I;
  if (!isReal(Real->getType()) || isa<PHINode, SelectInst>(I))
    return "";
  const auto *Site = dyn_cast<CallBase>(&I);
  if (!Site)
    return I.getOpcodeName();
  // A board's sqrt may be the host's intrinsic, and a clone has another name.
  StringRef Name = mathNameOf(*Site);
  if (const Function *Callee = Site->getCalledFunction();
      Callee && Callee->getName().starts_with("taffo."))
    return "";
  return Name.empty() ? "call" : wordOf(Name);
}

/// The variable that \p V was read from or points into, less the suffixes that
/// OpenMP's copies have. How a board passes a struct makes no difference.
StringRef variableBehind(const Value *V) {
  while (isa<LoadInst, GetElementPtrInst>(V))
    V = cast<Instruction>(V)->getOperand(0);
  StringRef Name =
      isa<AllocaInst, GlobalVariable, Argument>(V) ? V->getName() : "";
  Name = Name.split('.').first.rtrim("0123456789");
  return is_contained({"agg", "retval", "tmp", "ref", "coerce"}, Name) ? ""
                                                                       : Name;
}

/// What an edit would change, short of moving \p I.
std::string contentOf(const Instruction &I) {
  std::string Text;
  for (const Value *Operand : I.operands())
    if (const auto *Number = dyn_cast<ConstantFP>(Operand))
      Text += " " + toString(Number->getValueAPF().bitcastToAPInt(), 16, false);
    else if (isReal(Operand->getType()) || isa<LoadInst, StoreInst>(I))
      Text += (" '" + variableBehind(Operand)).str();
  return Text;
}

unsigned constantsIn(const Instruction &I) {
  return count_if(I.operands(),
                  [](const Use &U) { return isa<ConstantFP>(U); });
}

bool isArithmetic(const Instruction &I) {
  return isa<BinaryOperator, UnaryOperator>(I) && isReal(I.getType());
}

uint64_t hashOf(StringRef Text) {
  return profile::Checksum().add(Text.data(), Text.size()).value();
}

} // namespace

class SiteFinder {
public:
  explicit SiteFinder(Sites &Result) : Result(Result) {}
  void run();

private:
  /// An operation of the source. HERO's host and device both have a copy.
  struct Operation {
    SmallVector<Instruction *, 1> Copies;
    std::string Content;
    bool IsArithmetic = false;
  };
  /// For calls, the kind is the callee's name.
  struct Found {
    std::map<Position, Operation> Values, Calls;
  };

  const DISubprogram *ownerOf(const Function &F) const;
  void collect(Function &F, const DISubprogram &Owner, Found &Into) const;
  Sites::Tag &tagOf(Instruction &I, unsigned Number);
  void number(unsigned Number, const Found &All);

  Sites &Result;
};

/// An OpenMP region belongs to the function that it was written in, where it
/// stays on a board with one core.
const DISubprogram *SiteFinder::ownerOf(const Function &F) const {
  const Function *Owner = &F;
  for (unsigned Depth = 0; isRegion(*Owner) && Depth < DeepestContext &&
                           !Result.Whole.callsTo(*Owner).empty();
       ++Depth)
    Owner = Result.Whole.callsTo(*Owner).front().Site->getFunction();
  return Owner->getSubprogram();
}

void SiteFinder::collect(Function &F, const DISubprogram &Owner,
                         Found &Into) const {
  std::map<std::pair<bool, Position>, unsigned> Repeats;
  bool IsRegion = isRegion(F);
  for (const Argument &Parameter : F.args())
    if (isReal(Parameter.getType()) && !IsRegion)
      Into.Values[{0, 0, kindOf(Parameter), 0}];
  for (Instruction &I : instructions(F)) {
    const DILocation *Where = I.getDebugLoc();
    if (!Where || Where->getLine() == 0)
      continue;
    auto Add = [&](bool IsCall, std::string Kind) -> Operation & {
      Position At{static_cast<int>(Where->getLine() - Owner.getLine()),
                  Where->getColumn(), std::move(Kind), 0};
      At.Repeat = Repeats[{IsCall, At}]++;
      Operation &Own = (IsCall ? Into.Calls : Into.Values)[At];
      Own.Copies.push_back(&I);
      return Own;
    };
    if (std::string Kind = kindOf(I); !Kind.empty()) {
      Operation &Own = Add(false, Kind);
      Own.Content = contentOf(I);
      // What a directive adds is at the directive's own line.
      Own.IsArithmetic =
          !(IsRegion && Where->getLine() <= F.getSubprogram()->getLine()) &&
          (isa<BinaryOperator, UnaryOperator, SIToFPInst, UIToFPInst>(I) ||
           (isa<CallBase>(I) && Kind != "call") ||
           (isa<StoreInst>(I) && isa<ConstantFP>(I.getOperand(0)) &&
            !cast<ConstantFP>(I.getOperand(0))->isZero()));
    }
    const auto *Site = dyn_cast<CallBase>(&I);
    if (const Function *Callee = Site ? Site->getCalledFunction() : nullptr;
        Callee && Callee->getSubprogram() && !isRegion(*Callee))
      Add(true, qualifiedName(*Callee->getSubprogram())).Content = contentOf(I);
  }
}

Sites::Tag &SiteFinder::tagOf(Instruction &I, unsigned Number) {
  const DILocation *Where = I.getDebugLoc();
  if (Result.tagOf(Where))
    return Result.Tags[Where->getDiscriminator() - FirstTag];
  I.setDebugLoc(Where->cloneWithDiscriminator(FirstTag + Result.Tags.size()));
  return Result.Tags.emplace_back(Sites::Tag{Number, {}, {}, constantsIn(I)});
}

void SiteFinder::number(unsigned Number, const Found &All) {
  SourceFunction &Source = Result.Functions[Number];
  std::string Sequence, Outline;
  for (const auto &[At, Each] : All.Values) {
    for (Instruction *I : Each.Copies)
      tagOf(*I, Number).Site = Source.Sites.size();
    Source.Sites.push_back(At);
    Sequence += At.Kind + Each.Content + "\n";
    if (Each.IsArithmetic)
      Outline += itostr(At.Line) + " " + utostr(At.Column) + " " + At.Kind +
                 Each.Content + "\n";
  }
  for (const auto &[At, Each] : All.Calls) {
    unsigned Ordinal = Source.Calls[At.Kind]++;
    for (Instruction *I : Each.Copies)
      tagOf(*I, Number).CallOrdinal = Ordinal;
    // A constant argument sets the size of what the callee computes.
    for (const Value *Operand : Each.Copies.front()->operands())
      if (const auto *Given = dyn_cast<ConstantFP>(Operand)) {
        std::string Text =
            At.Kind + " " +
            toString(Given->getValueAPF().bitcastToAPInt(), 16, false) + "\n";
        Sequence += Text;
        Outline += Text;
      }
  }
  Source.SequenceHash = hashOf(Sequence);
  Source.OutlineHash = hashOf(Outline);
}

void SiteFinder::run() {
  std::vector<Found> All;
  for (Function *F : Result.Whole.functions()) {
    const DISubprogram *Owner = F->getSubprogram() ? ownerOf(*F) : nullptr;
    if (!Owner)
      continue;
    auto [Entry, IsNew] =
        Result.Numbers.try_emplace(Sites::keyOf(*Owner), All.size());
    if (IsNew) {
      All.emplace_back();
      SourceFunction &New = Result.Functions.emplace_back();
      New.Name = qualifiedName(*Owner);
      New.File = wordOf(sys::path::filename(Owner->getFilename()));
    }
    collect(*F, *Owner, All[Entry->second]);
  }
  for (auto [Number, Each] : enumerate(All))
    number(Number, Each);
}

Sites::Sites(const Program &Whole) : Whole(Whole) { SiteFinder(*this).run(); }

Sites::FunctionKey Sites::keyOf(const DISubprogram &Source) {
  return {qualifiedName(Source), Source.getFilename().str(), Source.getLine()};
}

void Sites::keepLocations() {
  for (Function *F : Whole.functions())
    for (Instruction &I : instructions(*F))
      if (isReal(I.getType()) && tagOf(I.getDebugLoc()))
        Kept[&I] = I.getDebugLoc();
}

void Sites::keepOperands() {
  for (Function *F : Whole.functions())
    for (Instruction &I : instructions(*F))
      if (isArithmetic(I))
        Operands[&I].assign(I.value_op_begin(), I.value_op_end());
}

void Sites::forgetRewritten() {
  for (Function *F : Whole.functions())
    for (Instruction &I : instructions(*F))
      if (isArithmetic(I) && tagOf(locationOf(I)) &&
          !equal(Operands.lookup(&I), I.operand_values()))
        Kept[&I] = locationOf(I)->cloneWithDiscriminator(0);
}

const DILocation *Sites::locationOf(const Instruction &I) const {
  const DILocation *Before = Kept.lookup(&I);
  return Before ? Before : I.getDebugLoc().get();
}

const Sites::Tag *Sites::tagOf(const DILocation *Where) const {
  unsigned Number = Where ? Where->getDiscriminator() : 0;
  return Number >= FirstTag && Number - FirstTag < Tags.size()
             ? &Tags[Number - FirstTag]
             : nullptr;
}

/// A call shows in the debug location if it was inlined, and otherwise as the
/// only call of a clone. So the context doesn't depend on which happened.
std::vector<Frame> Sites::contextOf(const DILocation *InlinedAt,
                                    const Function *In) const {
  std::vector<Frame> Context;
  for (unsigned Depth = 0; Depth < DeepestContext; ++Depth) {
    for (; InlinedAt; InlinedAt = InlinedAt->getInlinedAt())
      if (const Tag *Found = tagOf(InlinedAt); Found && Found->CallOrdinal)
        Context.push_back({Found->Function, *Found->CallOrdinal});
    SmallVector<const CallBase *, 2> Callers;
    for (const Call &Each : Whole.callsTo(*In))
      if (Each.Site->getFunction() != In)
        Callers.push_back(Each.Site);
    if (Callers.size() != 1 || !Whole.isClosed(*In))
      break;
    In = Callers.front()->getFunction();
    InlinedAt = locationOf(*Callers.front());
  }
  Context.resize(std::min<size_t>(Context.size(), DeepestContext));
  return Context;
}

std::optional<Place> Sites::placeOf(const Value &V) const {
  if (const auto *Parameter = dyn_cast<Argument>(&V)) {
    const Function *In = Parameter->getParent();
    auto Found = In->getSubprogram() ? Numbers.find(keyOf(*In->getSubprogram()))
                                     : Numbers.end();
    if (Found == Numbers.end())
      return std::nullopt;
    const std::vector<Position> &All = Functions[Found->second].Sites;
    auto At = find(All, Position{0, 0, kindOf(*Parameter), 0});
    if (At == All.end())
      return std::nullopt;
    return Place{Found->second, static_cast<unsigned>(At - All.begin()),
                 contextOf(nullptr, In), false};
  }
  const auto *I = dyn_cast<Instruction>(&V);
  const DILocation *Where = I ? locationOf(*I) : nullptr;
  const Tag *Found = tagOf(Where);
  // A pass gives the code that it makes the location of what it replaces.
  if (!Found || !Found->Site ||
      Functions[Found->Function].Sites[*Found->Site].Kind != kindOf(*I))
    return std::nullopt;
  return Place{Found->Function, *Found->Site,
               contextOf(Where->getInlinedAt(), I->getFunction()),
               constantsIn(*I) > Found->Constants};
}

} // namespace taffo
