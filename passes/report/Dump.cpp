#include "report/Dump.h"

#include "llvm/Support/Format.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr const char *OpNames[] = {
    "constant", "unknown",  "unpacked",  "from-integer", "add",
    "subtract", "multiply", "divide",    "negate",       "absolute",
    "minimum",  "maximum",  "math",      "phi",          "select",
    "cast",     "mark",     "parameter", "result",       "returned",
    "load",     "store",    "slot",      "compare",      "to-integer",
    "sink"};
constexpr const char *ObstacleNames[] = {
    "",           "unconnected", "foreign", "disabled", "exposed",
    "unbounded",  "starved",     "precise", "exact",    "too-wide",
    "unverified", "untaggable",  "no-gain"};

void dumpGuards(raw_ostream &Out, const Guards &Own) {
  auto DumpSize = [&](const SizeGuard &Guard) {
    Out << format(" above %.3g", Guard.Least);
    for (const Witness &Each : Guard.Witnesses)
      Out << " or #" << Each.Of;
    Out << (Guard.Signal == SizeGuard::None ? "" : " or signal") << ']';
  };
  for (auto [Index, Each] : enumerate(Own.Inputs)) {
    if (Each.Within)
      Out << " [input " << Index << " in " << Each.Within->str() << ']';
    if (Each.Size)
      Out << " [input " << Index, DumpSize(*Each.Size);
  }
  if (Own.Leaving)
    Out << " [leaves", DumpSize(*Own.Leaving);
  if (Own.Margin > 0)
    Out << format(" [margin %.3g]", Own.Margin);
  if (Own.Failures > 0)
    Out << format(" fails %.2g", Own.Failures);
  Out << (Own.MayEscape ? " escapes" : "") << (Own.MayStray ? " strays" : "");
}

void dumpNode(raw_ostream &Out, const Graph &Flow, const Plan &Chosen,
              NodeId Id) {
  const Node &Each = Flow[Id];
  const Step &Own = Chosen[Id];
  Out << '#' << Id << ' '
      << (Each.Is == Op::Math ? nameOf(Each.Function)
                              : OpNames[static_cast<unsigned>(Each.Is)]);
  for (const Input &In : Each.Inputs) {
    if (Flow[In.From].Is == Op::Constant)
      Out << format(" %g", Flow[In.From].Given.lo());
    else
      Out << " #" << In.From << (In.Conditions.empty() ? "" : "?");
    if (In.Iterations.Bound != 0)
      Out << format("*%g", In.Iterations.Bound);
  }
  for (const Part *Of : Each.Parts)
    Out << " '" << Of->Name << "'";
  Out << ": " << Chosen.Proven.of(Id).str()
      << (Chosen.checks(Id) ? " checked" : "")
      << format(" about %.3g, ", Chosen.Sizes[Id].size()) << Own.Form.str();
  if (Own.isConverted())
    Out << (Own.Mode == Rounding::Nearest ? " nearest" : "")
        << (Own.Wanted.Relative ? " relative" : "")
        << format(" within %.2g", Own.Wanted.Absolute);
  else
    Out << ' ' << ObstacleNames[static_cast<unsigned>(Own.Why)];
  dumpGuards(Out, Own.Guarded);
  if (Each.InRegion != NoRegion)
    Out << " region " << Each.InRegion;
  if (const Instruction *Place = Flow.placeOf(Id))
    Out << " in " << Place->getFunction()->getName() << ':'
        << (Place->getDebugLoc() ? Place->getDebugLoc().getLine() : 0);
  Out << '\n';
}

} // namespace

void dumpPlan(raw_ostream &Out, const Graph &Flow, const Plan &Chosen) {
  for (const Component &Each : Flow.Components)
    for (NodeId Id : Each.Members)
      if (Flow[Id].Is != Op::Constant)
        dumpNode(Out, Flow, Chosen, Id);
}

} // namespace taffo
