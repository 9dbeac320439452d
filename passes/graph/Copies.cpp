#include "graph/Copies.h"

#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace taffo {

SmallSetVector<NodeId, 8> originalsOf(const Graph &Flow, NodeId Id) {
  constexpr size_t MostOriginals = 256;
  SmallSetVector<NodeId, 8> Found;
  Found.insert(Id);
  for (size_t Next = 0; Next < std::min(Found.size(), MostOriginals); ++Next) {
    const Node &Each = Flow[Found[Next]];
    if (passesOn(Each.Is))
      for (const Input &In : Each.Inputs)
        if (Flow[In.From].Is != Op::Constant)
          Found.insert(In.From);
  }
  return Found;
}

bool mayBePickedAs(const Graph &Flow, NodeId Id, NodeId Option) {
  constexpr size_t MostChoices = 16;
  SmallVector<NodeId> Choices = {Id};
  for (size_t Next = 0; Next < std::min(Choices.size(), MostChoices); ++Next)
    if (const Node &Each = Flow[Choices[Next]];
        !Each.IsHead &&
        is_contained({Op::Phi, Op::Select, Op::Minimum, Op::Maximum}, Each.Is))
      for (const Input &In : Each.Inputs)
        Choices.push_back(In.From);
  return is_contained(drop_begin(Choices), Option);
}

bool haveOneFormula(const Graph &Flow, const Cells &Memory, NodeId A,
                    NodeId B) {
  auto FormulasOf = [&](NodeId Id) {
    DenseSet<std::tuple<const DIFile *, unsigned, unsigned>> Formulas;
    if (Flow[Id].Is == Op::Load &&
        any_of(Memory.pointers().of(accessOf(*Flow.placeOf(Id)).first),
               [](const Pointer &P) { return !P.At.isSingle(); }))
      return Formulas;
    for (NodeId Original : originalsOf(Flow, Id))
      if (const Instruction *Place = Flow.placeOf(Original);
          Place && Place->getDebugLoc() && !passesOn(Flow[Original].Is))
        Formulas.insert({Place->getDebugLoc()->getFile(),
                         Place->getDebugLoc().getLine(),
                         Place->getDebugLoc().getCol()});
    return Formulas;
  };
  auto Others = FormulasOf(B);
  return any_of(FormulasOf(A),
                [&](const auto &Each) { return Others.contains(Each); });
}

NodeId unscaled(const Graph &Flow, NodeId Id) {
  const Node &Each = Flow[Id];
  if (Each.Is == Op::Mark && !Each.Assumed && Each.Parts.empty())
    return unscaled(Flow, Each.Inputs.front().From);
  if (Each.Is == Op::Multiply || Each.Is == Op::Divide)
    for (unsigned Side = Each.Is == Op::Divide; Side < 2; ++Side)
      if (Flow.constantOf(Each.Inputs[Side].From))
        return unscaled(Flow, Each.Inputs[1 - Side].From);
  return Id;
}

bool areAlike(const Graph &Flow, const Cells &Memory, NodeId A, NodeId B) {
  auto RangesOf = [&](NodeId Id) {
    SmallVector<Interval> Declared;
    for (NodeId Original : originalsOf(Flow, Id))
      for (const Part *Of : Flow[Original].Parts)
        if (Of->Says.Range && !is_contained(Declared, *Of->Says.Range))
          Declared.push_back(*Of->Says.Range);
    return Declared;
  };
  SmallVector<Interval> Others = RangesOf(B);
  SmallSetVector<NodeId, 8> Sources = originalsOf(Flow, B);
  return any_of(RangesOf(A),
                [&](Interval Each) { return is_contained(Others, Each); }) ||
         any_of(originalsOf(Flow, A),
                [&](NodeId Each) { return Sources.contains(Each); }) ||
         haveOneFormula(Flow, Memory, A, B);
}

bool areMomentsOfOne(const Graph &Flow, NodeId A, NodeId B) {
  constexpr size_t MostSteps = 32;
  // What each side is a sum of products of, or nothing if it multiplies none.
  auto SamplesOf = [&](NodeId Id) {
    SmallSetVector<NodeId, 8> Steps, Samples;
    Steps.insert(Id);
    bool Multiplies = false, Accumulates = false;
    for (size_t Next = 0; Next < std::min(Steps.size(), MostSteps); ++Next) {
      const Node &Each = Flow[Steps[Next]];
      Accumulates |= Each.IsHead;
      Multiplies |=
          Each.Is == Op::Multiply && none_of(Each.Inputs, [&](const Input &In) {
            return Flow.constantOf(In.From).has_value();
          });
      if (Each.Is == Op::Constant || Each.Is == Op::FromInteger)
        continue;
      if (!Each.IsHead)
        Samples.insert(Steps[Next]);
      if (isMove(Each.Is) || Each.Is == Op::Add || Each.Is == Op::Multiply ||
          Each.Is == Op::Divide)
        for (const Input &In : drop_end(Each.Inputs, Each.Is == Op::Divide))
          Steps.insert(In.From);
    }
    if (!Multiplies || !Accumulates)
      Samples.clear();
    return Samples;
  };
  SmallSetVector<NodeId, 8> Others = SamplesOf(B);
  return !Others.empty() &&
         any_of(SamplesOf(A), [&](NodeId Id) { return Others.contains(Id); });
}

} // namespace taffo
