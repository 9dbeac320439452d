#include "report/DescribeErrors.h"

#include "report/Describe.h"

#include "choose/Budget.h"
#include "estimate/Bounds.h"
#include "report/Render.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"

#include <set>

using namespace llvm;

namespace taffo {
namespace {

constexpr size_t MostSources = 8;
constexpr double LeastShare = 0.01;
constexpr size_t SourcesInMessage = 3;
/// Each list of sources takes a pass over the whole program.
constexpr size_t MostExplainedTargets = 64;

/// The line of \p Id, or of the nearest node that has one.
SourceNote noteAt(const Graph &Flow, NodeId Id, std::string Text) {
  constexpr unsigned MostHops = 6;
  for (unsigned Hop = 0; Hop < MostHops; ++Hop) {
    const Node &Each = Flow[Id];
    if (const DILocation *Where = sourceLineOf(Flow.placeOf(Id)))
      return {Where->getFilename().str(), Where->getLine(), std::move(Text)};
    if (!Each.Parts.empty())
      return {Each.Parts.front()->Origin->File,
              Each.Parts.front()->Origin->Line, std::move(Text)};
    if (Flow.Users[Id].empty())
      break;
    Id = Flow.Users[Id].front().Of;
  }
  return {"", 0, std::move(Text)};
}

std::string nameOfStep(const Node &Each) {
  if (!Each.Parts.empty())
    return "'" + Each.Parts.front()->Name + "'";
  switch (Each.Is) {
  case Op::Add:
  case Op::Subtract:
    return "a sum";
  case Op::Multiply:
    return "a product";
  case Op::Divide:
    return "a quotient";
  case Op::Math:
    return "'" + std::string(nameOf(Each.Function)) + "'";
  case Op::Compare:
    return "a comparison";
  case Op::ToInteger:
    return "a cast to an integer";
  case Op::Sink:
    return "code that is not followed";
  case Op::Store:
  case Op::Slot:
    return "a stored value";
  default:
    return "a value";
  }
}

std::string describe(const Graph &Flow, const Plan &Chosen, Contribution Part) {
  const Node &Each = Flow[Part.At];
  std::string Name = nameOfStep(Each);
  switch (Part.Cause) {
  case ErrorCause::Rounding:
    if (Chosen[Part.At].isConverted())
      return "rounding " + Name + " in " + Chosen[Part.At].Form.str();
    if (!Chosen.Proven.of(Part.At).isFinite())
      return "rounding " + Name + " that has no range";
    return "rounding " + Name + " in " +
           (Each.Ty->isFloatTy() ? "float" : "double");
  case ErrorCause::Constant:
    return Each.Is == Op::Slot ? "rounding the initial contents of " + Name
                               : "the constant " + roughly(Each.Given.lo());
  case ErrorCause::Input:
    return "the error(...) of " + Name;
  case ErrorCause::Decision:
    if (Each.Is == Op::Slot)
      return Name + " that is read as bits or by unseen code";
    return Name + " that an error may change";
  case ErrorCause::Feedback:
    return "feedback through " + Name + " that may let errors grow";
  case ErrorCause::Steep:
    return Name + " near a pole or a jump, or without a range";
  case ErrorCause::Hidden:
    return "arithmetic that is not followed";
  }
  llvm_unreachable("every cause has a text");
}

/// One for each line and kind, the largest first.
std::vector<ErrorSource> sourcesOf(const Graph &Flow, const Plan &Chosen,
                                   ArrayRef<Contribution> Parts) {
  std::map<SourceNote, double> Totals;
  for (const Contribution &Part : Parts)
    Totals[noteAt(Flow, Part.At, describe(Flow, Chosen, Part))] += Part.Error;
  std::vector<ErrorSource> Sources;
  for (const auto &[Note, Error] : Totals)
    Sources.push_back({Note, Error});
  std::ranges::sort(Sources, {}, [](const ErrorSource &Each) {
    return std::pair(-Each.Error, Each.Note);
  });
  Sources.resize(std::min(Sources.size(), MostSources));
  while (!Sources.empty() &&
         Sources.back().Error < LeastShare * Sources.front().Error)
    Sources.pop_back();
  return Sources;
}

Error refuse(const TargetReport &Target, double Budget) {
  std::string Text = location(Target.File, Target.Line) + ": maxError " +
                     roughly(Budget) + " can't be " +
                     (Target.ErrorBound ? "met" : "proven") + " for target '" +
                     Target.Name + "': ";
  Text += Target.ErrorBound
              ? "the best bound reachable is " + atMost(*Target.ErrorBound)
              : "its error has no finite bound";
  for (const ErrorSource &Each :
       ArrayRef(Target.Sources).take_front(SourcesInMessage))
    Text += "\n  " + sourceText(Target, Each);
  return createStringError(
      Text + "\n  allow a larger maxError, narrow the ranges that reach it, "
             "or budget only other targets by name");
}

} // namespace

void describeErrors(const Graph &Flow, const Subject &From, const Plan &Chosen,
                    const Board &Profile, Report &Result) {
  ErrorBounds Bounds(Flow, From, Chosen, Profile);
  std::set<std::string> Seen;
  for (const Seed &Each : From.Annotations.sources()) {
    if (!Each.Target || !Seen.insert(*Each.Target).second)
      continue;
    const TargetError &Found = Bounds.targets().at(*Each.Target);
    TargetReport Target{*Each.Target, std::nullopt, Each.File, Each.Line,
                        Profile.budgetOf(*Each.Target)};
    if (std::isfinite(Found.Bound))
      Target.ErrorBound = Found.Bound;
    if (Found.Nodes.empty())
      Target.Sources = {
          {{Each.File, Each.Line, "it is never given a float or a double"},
           Infinity}};
    else if (Seen.size() <= MostExplainedTargets)
      Target.Sources = sourcesOf(Flow, Chosen, Bounds.contributionsTo(Found));
    Result.Targets.push_back(std::move(Target));
  }
  std::set<SourceNote> Flips;
  for (NodeId Id : Bounds.flips())
    if (Flow[Id].IsConnected)
      Flips.insert(noteAt(Flow, Id, nameOfStep(Flow[Id])));
  Result.Flips.assign(Flips.begin(), Flips.end());
}

Error checkBudgets(const Report &Result, const Board &Profile, bool IsWhole) {
  Error Problems = Error::success();
  std::string Names;
  for (const TargetReport &Target : Result.Targets) {
    Names += (Names.empty() ? "'" : ", '") + Target.Name + "'";
    if (Target.Budget && Target.ErrorBound.value_or(Infinity) > *Target.Budget)
      Problems =
          joinErrors(std::move(Problems), refuse(Target, *Target.Budget));
  }
  for (const std::string &Name : make_first_range(Profile.MaxError))
    if (IsWhole && none_of(Result.Targets, [&](const TargetReport &Target) {
          return Name.empty() || Target.Name == Name;
        }))
      Problems = joinErrors(
          std::move(Problems),
          createStringError(
              (Name.empty() ? "maxError is set"
                            : "maxError names '" + Name + "'") +
              (Names.empty() ? ", but the program has no target; annotate an "
                               "output with target('name')"
                             : ", but the program's targets are " + Names)));
  return Problems;
}

} // namespace taffo
