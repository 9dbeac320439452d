// What each float copy costs when it runs.

#include "report/Describe.h"

#include "estimate/Steps.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace taffo {
namespace {

/// The registers that a copy saves, with the frame of a soft-float routine.
constexpr unsigned FrameBytes = 112;
/// A function of libm needs that much more.
constexpr unsigned LibraryBytes = 192;
/// A real crosses the edge of a copy in both of its forms.
constexpr unsigned BytesPerCrossing = 8;

struct Tally {
  const DILocation *Where = nullptr;
  double Cycles = 0;
  unsigned Crossings = 0;
  bool CallsLibrary = false;
};

double runsInRegion(const Node &Each, const Subject &From) {
  return Each.InEnclosedLoop ? From.Integers.trips(*Each.InEnclosedLoop).Bound
                             : 1;
}

} // namespace

void describeFallbacks(const Graph &Flow, const Subject &From,
                       const Plan &Chosen, const Board &Profile,
                       Report &Result) {
  StepPrices Prices(Flow, From.Whole, Profile);
  std::vector<Tally> Regions(Flow.Regions.size());
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    const Node &Each = Flow[Id];
    const Instruction *Place = Flow.placeOf(Id);
    if (!Place)
      continue;
    auto Cross = [&](RegionId Region, NodeId Value, bool Enters, double Runs) {
      Operand Fixed{Chosen[Value].Form.inRegister(),
                    usableRange(Chosen.Proven.of(Value))};
      if (!Chosen.FallsBack[Region] || !Chosen[Value].isConverted())
        return;
      Regions[Region].Cycles +=
          Runs * (Enters ? Prices.conversionCycles(*Place, Flow[Value].Ty,
                                                   Fixed, Format::ieee())
                         : Prices.conversionCycles(
                               *Place, Flow[Value].Ty,
                               {Format::ieee(), Fixed.Range}, Fixed.Form));
      Regions[Region].Crossings += Flow[Value].Is != Op::Load;
    };
    for (const Input &In : Each.Inputs)
      if (In.Operand && Flow[In.From].InRegion != In.InRegion &&
          !Flow.constantOf(In.From))
        Cross(In.InRegion, In.From, true, 1);
    if (!Chosen.FallsBack[Each.InRegion])
      continue;
    if (Each.Is == Op::Load)
      Cross(Each.InRegion, Id, true, runsInRegion(Each, From));
    else if (givesReal(Each.Is) &&
             (Each.Is == Op::Store || leavesRegion(Flow, Id)))
      Cross(Each.InRegion, Id, false, 1);
    Tally &Own = Regions[Each.InRegion];
    Own.Cycles += runsInRegion(Each, From) * Prices.floatCycles(Id);
    Own.CallsLibrary |= Each.Is == Op::Math;
    if (const DILocation *Where = sourceLineOf(Place);
        !Own.Where && Where && Where->getLine())
      Own.Where = Where;
  }

  // The copies of one line, made by inlining or unrolling, show as the dearest.
  std::map<std::pair<std::string, unsigned>, FallbackReport> ByLine;
  for (const Tally &Each : Regions) {
    if (!Each.Where)
      continue;
    std::string File = Each.Where->getFilename().str();
    FallbackReport &Line = ByLine[{File, Each.Where->getLine()}];
    unsigned Bytes = FrameBytes + Each.Crossings * BytesPerCrossing +
                     (Each.CallsLibrary ? LibraryBytes : 0);
    Line = {File, Each.Where->getLine(), std::max(Line.Cycles, Each.Cycles),
            std::max(Line.StackBytes, Bytes)};
  }
  append_range(Result.Fallbacks, make_second_range(ByLine));
}

} // namespace taffo
