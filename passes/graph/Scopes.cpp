#include "graph/Scopes.h"

#include "graph/Timeline.h"

#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr size_t MostPairs = 1 << 12;

/// Whether \p When surely lies outside the functions that \p Parts are in.
bool isOutside(const Moment &When, ArrayRef<const Part *> Parts) {
  return !When.empty() && When.front()->getFunction()->getName() == "main" &&
         all_of(When, [&](const Instruction *I) {
           const DILocation *Where = I->getDebugLoc();
           bool IsKnown = Where && Where->getLine() != 0;
           for (; Where; Where = Where->getInlinedAt())
             for (const Part *Of : Parts)
               if (Where->getScope()->getSubprogram()->getName() ==
                   Of->Origin->Function)
                 return false;
           return IsKnown;
         });
}

} // namespace

DenseSet<NodeId> findOutOfScope(const Graph &Flow, const Program &Whole) {
  Timeline Order(Whole);
  DenseSet<NodeId> Outside;
  for (NodeId Id = 0; Id < Flow.size() && Flow[Id].Is == Op::Slot; ++Id) {
    const Node &Place = Flow[Id];
    if (Place.Parts.empty() ||
        Place.Inputs.size() * Flow.Users[Id].size() > MostPairs ||
        !all_of(Place.Parts,
                [](const Part *Of) { return Of->Origin->IsParameter; }))
      continue;
    SmallVector<Moment> Inside;
    SmallVector<NodeId> Later;
    for (Graph::User Use : Flow.Users[Id]) {
      if (Flow[Use.Of].Is != Op::Load)
        continue;
      Moment When = Order.momentOf(*Flow.placeOf(Use.Of), nullptr);
      if (isOutside(When, Place.Parts))
        Later.push_back(Use.Of);
      else
        Inside.push_back(When);
    }
    // A store that comes before the call is there to fill the buffer for it.
    size_t Loads = Later.size();
    for (const Input &In : Place.Inputs) {
      if (Flow[In.From].Is != Op::Store)
        continue;
      Moment When = Order.momentOf(*In.At, nullptr);
      if (isOutside(When, Place.Parts) &&
          all_of(Inside, [&](const Moment &Read) {
            return !Read.empty() &&
                   Read.front()->getFunction() == When.front()->getFunction() &&
                   !Order.mayLeadTo(When, Read);
          }))
        Later.push_back(In.From);
    }
    if (Later.size() > Loads)
      Outside.insert_range(Later);
  }
  for (NodeId Id : SmallVector<NodeId>(Outside.begin(), Outside.end()))
    if (Flow[Id].Is == Op::Store)
      if (NodeId Stored = Flow[Id].Inputs.front().From;
          Flow[Stored].Is == Op::Mark && Flow[Stored].Parts.empty())
        Outside.insert(Stored);
  return Outside;
}

} // namespace taffo
