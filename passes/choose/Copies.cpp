#include "choose/Copies.h"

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

} // namespace taffo
