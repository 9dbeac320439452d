#include "convert/Rare.h"

#include "estimate/Frequency.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace taffo {
namespace {

/// Of converted operations. A program with no more is left as it is.
constexpr unsigned MostInPlace = 2048;

} // namespace

DenseSet<const Instruction *>
findRareCode(const Graph &Flow, const Subject &From, const Plan &Chosen) {
  MapVector<const BasicBlock *, unsigned> Sizes;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (const Instruction *Place = Flow.placeOf(Id))
      Sizes[Place->getParent()] += Chosen[Id].isConverted() &&
                                   (!isMove(Flow[Id].Is) || Chosen.checks(Id));
  if (sum_of(make_second_range(Sizes)) <= MostInPlace)
    return {};

  Frequencies Runs(From);
  auto Ranked = Sizes.takeVector();
  stable_sort(Ranked, [&](const auto &A, const auto &B) {
    return Runs.of(&A.first->front()) > Runs.of(&B.first->front());
  });
  // Blocks that run equally often are treated alike.
  double Most = 0;
  unsigned Taken = 0;
  for (auto [Block, Size] : Ranked)
    if (Taken += Size; Taken > MostInPlace)
      Most = std::max(Most, Runs.of(&Block->front()));
  DenseSet<const Instruction *> Rare;
  for (const BasicBlock *Block : make_first_range(Ranked))
    if (Runs.of(&Block->front()) <= Most)
      Rare.insert_range(make_pointer_range(*Block));
  return Rare;
}

void inlineUnshared(Module *Code) {
  for (Function &F : *Code)
    if (auto *Site =
            F.hasOneUse() ? dyn_cast<CallInst>(F.user_back()) : nullptr;
        Site && F.getName().starts_with("taffo."))
      Site->removeFnAttr(Attribute::NoInline);
}

} // namespace taffo
