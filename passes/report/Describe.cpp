#include "report/Describe.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr const char *PassName = "taffo";
constexpr size_t MostCopies = 32;

/// The function that Clang outlined \p Name from, or else that name itself.
StringRef sourceName(StringRef Name) {
  Name = Name.split(".omp_outlined").first;
  return Name.consume_front(KernelPrefix) ? Name.rsplit("_l").first : Name;
}

class Describer {
public:
  Describer(const Graph &Flow, const Subject &From, const Plan &Chosen)
      : Flow(Flow), From(From), Chosen(Chosen) {}
  Report run(ArrayRef<double> FloatCycles);

private:
  struct Entry {
    VariableReport Text;
    /// The node that speaks for the variable: one that stays float, or else the
    /// one with the widest range.
    NodeId Speaker;
  };

  Instruction *placeFor(NodeId Id) const;
  bool isChecked(NodeId Id) const;
  bool isHarmless(NodeId Id) const;
  void add(NodeId Id, const void *Key, VariableReport Text);
  void announce(const Entry &Each);

  const Graph &Flow;
  const Subject &From;
  const Plan &Chosen;
  /// One for each variable in each version of its function.
  MapVector<std::pair<const void *, const void *>, Entry> Entries;
  StringSet<> Warned;
};

/// Code that uses \p Id, where there is any.
Instruction *Describer::placeFor(NodeId Id) const {
  if (Flow[Id].Is != Op::Slot)
    return Flow.placeOf(Id);
  const Slot &Place = From.Memory.slot(Flow[Id].InSlot);
  Instruction *Found = nullptr;
  for (Instruction *Access :
       concat<Instruction *const>(Place.Loads, Place.Stores))
    if (!Found || Access->getModule() == From.Whole.modules().back())
      Found = Access;
  return Found;
}

bool Describer::isChecked(NodeId Id) const {
  if (Flow[Id].Is != Op::Slot)
    return Chosen.checks(Id);
  return any_of(Flow[Id].Inputs,
                [&](const Input &In) {
                  return Chosen.checks(In.From) ||
                         (Flow[In.From].Is == Op::Store &&
                          Chosen.checks(Flow[In.From].Inputs.front().From));
                }) ||
         any_of(Flow.Users[Id],
                [&](Graph::User Use) { return Chosen.checks(Use.Of); });
}

/// Whether \p Id stays float by the user's wish, or only marks the place where
/// numbers enter or leave converted code.
bool Describer::isHarmless(NodeId Id) const {
  if (Chosen[Id].Why != Obstacle::NoGain)
    return Chosen[Id].Why == Obstacle::Disabled;
  SmallSetVector<NodeId, 8> Copies;
  Copies.insert(Id);
  for (size_t Next = 0; Next < std::min(Copies.size(), MostCopies); ++Next)
    for (Graph::User Use : Flow.Users[Copies[Next]]) {
      if (Chosen[Use.Of].isConverted() || Flow[Use.Of].Is == Op::Sink)
        continue;
      if (!isMove(Flow[Use.Of].Is))
        return false;
      Copies.insert(Use.Of);
    }
  return true;
}

void Describer::add(NodeId Id, const void *Key, VariableReport Text) {
  Instruction *Place = Flow.placeOf(Id);
  // The host's version of a kernel hardly ever runs.
  if (Place && From.Whole.modules().size() > 1 &&
      Place->getModule() == From.Whole.modules().front() &&
      (Place->getFunction()->hasFnAttribute(KernelAttribute) ||
       Place->getFunction()->getName().starts_with(KernelPrefix)))
    return;
  Text.Range = Interval::empty();
  const void *Version = Place ? Place->getFunction() : Flow[Id].Origin;
  Entry &Own =
      Entries.insert({{Key, Version}, {std::move(Text), Id}}).first->second;
  Interval Range = Chosen.Proven.of(Id);
  Own.Text.Range = Own.Text.Range.join(Range);
  Own.Text.Checked |= isChecked(Id);
  auto Rank = [&](NodeId Of) {
    Interval Values = Chosen.Proven.of(Of);
    return std::tuple(!Values.isPoint(), !Chosen[Of].isConverted(),
                      Values.magnitude());
  };
  if (Rank(Id) > Rank(Own.Speaker))
    Own.Speaker = Id;
}

void Describer::announce(const Entry &Each) {
  const VariableReport &Text = Each.Text;
  Instruction *Place = placeFor(Each.Speaker);
  if (!Place)
    return;
  LLVMContext &Context = Place->getContext();
  bool Stays = Text.Form.isIeee();
  std::string Message =
      "'" + Text.Name + "' " +
      (Stays ? "stays float: " + Text.Reason +
                   (Text.Remedy.empty() ? "" : "; " + Text.Remedy)
             : "becomes " + Text.Form.str() + ", " +
                   (Text.Checked ? "checked" : "proven") + " within " +
                   Text.Range.str());
  const DiagnosticHandler &Handler = *Context.getDiagHandlerPtr();
  if (Stays && Handler.isMissedOptRemarkEnabled(PassName))
    Context.diagnose(OptimizationRemarkMissed(PassName, "StaysFloat", Place)
                     << Message);
  if (!Stays && Handler.isPassedOptRemarkEnabled(PassName))
    Context.diagnose(OptimizationRemark(PassName, "Converted", Place)
                     << Message);

  std::string Where = Text.File + ":" + std::to_string(Text.Line) + ": ";
  if (Stays && Text.Annotated && !Text.Range.isPoint() &&
      !isHarmless(Each.Speaker) &&
      !From.Whole.coreOf(*Place->getModule()).HasFloatUnit &&
      Warned.insert(Where + Text.Name).second)
    Context.diagnose(DiagnosticInfoGeneric(Where + Message, DS_Warning));
}

Report Describer::run(ArrayRef<double> FloatCycles) {
  DenseSet<std::pair<StringRef, unsigned>> Annotated;
  for (const Part &Each : From.Annotations.parts())
    if (Each.Origin->Is == Seed::Annotation)
      Annotated.insert({Each.Name, Each.Origin->Line});
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    VariableReport Text;
    for (const Part *Of : Flow[Id].Parts) {
      if (Of->Origin->Is != Seed::Annotation)
        continue;
      std::tie(Text.Name, Text.Function, Text.File, Text.Line, Text.Annotated) =
          std::tuple(Of->Name, Of->Origin->Function, Of->Origin->File,
                     Of->Origin->Line, true);
      add(Id, Of, Text);
    }
    for (const DIVariable *Variable : variablesOf(Flow[Id])) {
      if (Variable->getName().empty() ||
          Variable->getName().starts_with("__") ||
          Annotated.contains({Variable->getName(), Variable->getLine()}))
        continue;
      const auto *Scope = dyn_cast_or_null<DILocalScope>(Variable->getScope());
      std::tie(Text.Name, Text.Function, Text.File, Text.Line, Text.Annotated) =
          std::tuple(Variable->getName(),
                     Scope ? sourceName(Scope->getSubprogram()->getName()) : "",
                     Variable->getFilename(), Variable->getLine(), false);
      // OpenMP's private copies have no line of their own.
      if (Scope && Text.Line == 0)
        std::tie(Text.File, Text.Line) =
            std::tuple(Scope->getFilename(), Scope->getSubprogram()->getLine());
      add(Id, Variable, Text);
    }
  }

  Report Result;
  StringSet<> Listed;
  for (Entry &Each : make_second_range(Entries)) {
    Explanation Why = explain(Flow, From, Chosen, Each.Speaker);
    Each.Text.Form = Chosen[Each.Speaker].Form;
    Each.Text.NarrowedBits = Chosen[Each.Speaker].NarrowedBits;
    Each.Text.TypicalMagnitude = Chosen.Sizes[Each.Speaker].size();
    Each.Text.Reason = Why.Reason;
    Each.Text.Remedy = Why.Remedy;
    Each.Text.FloatCycles = FloatCycles[Each.Speaker];
    announce(Each);
    // Versions of a function often agree.
    const VariableReport &Text = Each.Text;
    if (Listed
            .insert(join_items("\n", Text.File, std::to_string(Text.Line),
                               Text.Name, Text.Function, Text.Form.str(),
                               Text.Range.str(), Text.Reason))
            .second)
      Result.Variables.push_back(Text);
  }
  return Result;
}

} // namespace

SmallVector<const DIVariable *, 1> variablesOf(const Node &Each) {
  SmallVector<const DIVariable *, 1> Variables;
  if (auto *Global = dyn_cast_or_null<GlobalVariable>(Each.Origin)) {
    SmallVector<DIGlobalVariableExpression *> Descriptions;
    Global->getDebugInfo(Descriptions);
    for (const DIGlobalVariableExpression *Description : Descriptions)
      Variables.push_back(Description->getVariable());
  } else if (isa_and_nonnull<Instruction, Argument>(Each.Origin) &&
             givesReal(Each.Is)) {
    SmallVector<DbgVariableRecord *> Records;
    findDbgUsers(Each.Origin, Records);
    for (const DbgVariableRecord *Record : Records)
      if (Record->getVariable()->getName() != "this" &&
          (Each.Is != Op::Slot || !isa<AllocaInst>(Each.Origin) ||
           !Record->isDbgValue()))
        Variables.push_back(Record->getVariable());
  }
  return Variables;
}

Report describePlan(const Graph &Flow, const Subject &From, const Plan &Chosen,
                    ArrayRef<double> FloatCycles) {
  return Describer(Flow, From, Chosen).run(FloatCycles);
}

void describeCycles(ArrayRef<Prediction> Cycles, Report &Result) {
  Result.FloatCycles = Cycles.front().FloatCycles;
  Result.TunedCycles = Cycles.front().TunedCycles;
  std::map<std::string, FunctionReport> ByName;
  for (const Prediction &Each : Cycles.drop_front()) {
    const DISubprogram *Source = Each.Of->getSubprogram();
    std::string Name((Source && !Source->getName().empty())
                         ? Source->getName()
                         : Each.Of->getName());
    // What Clang outlines is counted in the function that it came from.
    if (StringRef Own = Name; Own.starts_with("taffo.") ||
                              Own.starts_with("__omp") || Own.contains(".omp_"))
      continue;
    FunctionReport &Sum = ByName[Name];
    Sum = {Name, Sum.FloatCycles + Each.FloatCycles,
           Sum.TunedCycles + Each.TunedCycles};
  }
  append_range(Result.Functions, make_second_range(ByName));
  std::ranges::sort(Result.Functions, {}, [](const FunctionReport &Each) {
    return std::pair(-Each.TunedCycles, Each.Name);
  });
}

} // namespace taffo
