#include "report/Describe.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace taffo {
namespace {

std::string atLine(const Value *V) {
  const DILocation *Where = sourceLineOf(V);
  return Where ? " at line " + std::to_string(Where->getLine()) : "";
}

std::string calleeOf(const Value *V) {
  const auto *Site = dyn_cast_or_null<CallBase>(V);
  if (!Site || !Site->getCalledFunction())
    return "code that is not compiled with it" + atLine(V);
  return "'" + demangle(Site->getCalledFunction()->getName()) + "'" + atLine(V);
}

Explanation explainExposure(Exposure Cause) {
  const char *Copy = "copy its numbers to an annotated variable to compute on";
  switch (Cause.Why) {
  case Exposure::Volatile:
    return {"it is volatile", Copy};
  case Exposure::Bits:
    return {"its bytes are also used as another type" + atLine(Cause.At), Copy};
  default:
    if (isa_and_nonnull<GlobalValue, Argument>(Cause.At))
      return {"other files can reach its memory",
              "make it static, or build all the files together or with -flto"};
    return {"its memory is seen by " + calleeOf(Cause.At), Copy};
  }
}

/// The node nearest to \p Id at which values stop being finite.
NodeId originOfInfinity(const Graph &Flow, const Ranges &Proven, NodeId Id) {
  constexpr size_t MostVisited = 4096;
  SetVector<NodeId> Seen;
  Seen.insert(Id);
  std::optional<NodeId> Head;
  for (size_t Next = 0; Next < std::min(Seen.size(), MostVisited); ++Next) {
    NodeId At = Seen[Next];
    bool IsOrigin = true;
    for (const Input &In : Flow[At].Inputs)
      if (!Proven.at(In).isFinite()) {
        IsOrigin = false;
        if (Flow[In.From].Is == Op::Unknown && !Flow[In.From].Origin)
          return At;
        Seen.insert(In.From);
      }
    if (IsOrigin)
      return At;
    if (Flow[At].IsHead && !Head)
      Head = At;
  }
  return Head.value_or(Id);
}

Explanation explainUnbounded(const Graph &Flow, const Ranges &Proven,
                             NodeId Id) {
  const Node &Origin = Flow[originOfInfinity(Flow, Proven, Id)];
  std::string Where = atLine(Origin.Origin);
  const char *GiveRange = "give it a range(lo, hi)";
  if (Origin.Is == Op::Constant ||
      (Origin.Is == Op::Slot && !Origin.Given.isFinite()))
    return {"it may hold an infinity or a NaN", "start from a finite number"};
  if (Origin.IsUnreached)
    return {"no profiled run reached the code" + Where,
            "profile with inputs that reach it, or give it a range(lo, hi)"};
  if (Origin.Seen && Origin.Seen->Range.mayBeNaN())
    return {"a profiled run had an infinity or a NaN" + Where, ""};
  if (Origin.Is == Op::Divide)
    return {"the divisor" + Where + " may be zero",
            "test the divisor first, or give the quotient a range(lo, hi)"};
  if (Origin.Is == Op::Math)
    return {"'" + std::string(nameOf(Origin.Function)) + "'" + Where +
                " may give an infinity or a NaN",
            "clamp its argument, or give its result a range(lo, hi)"};
  if (Origin.Is == Op::Unknown && isa_and_nonnull<CallBase>(Origin.Origin))
    return {"nothing bounds the result of " + calleeOf(Origin.Origin),
            GiveRange};
  if (Origin.Is == Op::Unknown || any_of(Origin.Inputs, [&](const Input &In) {
        return !Flow[In.From].Origin;
      }))
    return {"it depends on an input" + Where + " that has no range", GiveRange};
  for (const Input &In : Origin.Inputs)
    if (In.Iterations.Bound != 0 && Where.empty())
      Where = atLine(In.At);
  return {"it may grow without bound in the feedback" + Where,
          "give the state that is fed back a range(lo, hi) final"};
}

} // namespace

const DILocation *sourceLineOf(const Value *V) {
  const auto *I = dyn_cast_or_null<Instruction>(V);
  const DILocation *Where = I ? I->getDebugLoc().get() : nullptr;
  while (Where && Where->getInlinedAt() &&
         Where->getFilename().starts_with("/usr/"))
    Where = Where->getInlinedAt();
  return Where && Where->getLine() != 0 ? Where : nullptr;
}

Explanation explain(const Graph &Flow, const Subject &From, const Plan &Chosen,
                    NodeId Id) {
  NodeId Blamed = Chosen[Id].Blamed;
  switch (Chosen[Id].Why) {
  case Obstacle::None:
    return {};
  case Obstacle::Unconnected:
    if (Flow[Blamed].IsUnreached)
      return {"no profiled run reached it", "profile with inputs that do"};
    return {"no annotated value flows to it or from it",
            "annotate it with scalar()"};
  case Obstacle::Foreign:
    if (Flow[Blamed].IsUnreached)
      return explainUnbounded(Flow, Chosen.Proven, Blamed);
    return {"it comes from " + calleeOf(Flow[Blamed].Origin),
            "annotate it with scalar(range(lo, hi))"};
  case Obstacle::Disabled:
    return {"it is disabled", "remove 'disabled'"};
  case Obstacle::Exposed:
    return explainExposure(From.Memory.slot(Flow[Blamed].InSlot).Exposed);
  case Obstacle::Unbounded:
    return explainUnbounded(Flow, Chosen.Proven, Blamed);
  case Obstacle::Precise:
    return {"it needs the precision of a double",
            "set precision to the bits that its results need, such as 16"};
  case Obstacle::Starved:
    return {"its range " + Chosen.Proven.of(Id).str() +
                " is too wide for the precision that it needs",
            "give it a narrower range(lo, hi) final"};
  case Obstacle::Exact:
    return {"the program depends on its exact bits, through ==, a count in "
            "fractions or a cast of its bits",
            "compare with a tolerance, or count with an integer"};
  case Obstacle::TooWide:
    return {"its type(...) does not fit the way that its memory is used",
            "remove the type, or declare it as double"};
  case Obstacle::Unverified:
    return {"rounding errors" + atLine(Flow[Blamed].Origin) +
                " could take it out of its range",
            "give it a range(lo, hi) final"};
  case Obstacle::Untaggable:
    return {"its memory could not hold a number that leaves its format, being "
            "atomic, beside an FPU or filled by its type(...)",
            "set overflow=trap and underflow=unchecked"};
  case Obstacle::NoGain:
    return {"converting it would save no time", ""};
  }
  llvm_unreachable("every obstacle has a reason");
}

} // namespace taffo
