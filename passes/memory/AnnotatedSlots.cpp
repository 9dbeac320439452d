#include "memory/AnnotatedSlots.h"

#include "llvm/IR/InstIterator.h"

#include <set>

using namespace llvm;

namespace taffo {
namespace {

class Matcher {
public:
  explicit Matcher(const Cells &Memory)
      : Result(Memory.slots().size()), Memory(Memory),
        Pointers(Memory.pointers()) {}

  /// \p Of describes the variable at \p Place.
  void matchVariable(const Part &Of, Pointer Place);
  /// \p Of describes a pointer whose value is \p Place.
  void matchPointee(const Part &Of, Pointer Place, int64_t Bytes);

  /// Takes the ranges from each slot that also holds other members of a struct,
  /// as it does when a pointer walks through all of them.
  void dropSharedRanges();

  std::vector<PartList> Result;

private:
  void matchNumbers(const Part &Of, ObjectId Owner, Region Where,
                    int64_t PointeeBytes);

  void checkCover(ObjectId Owner, Type *Ty, Offsets At);

  const Cells &Memory;
  const PointsTo &Pointers;
  /// For each slot, the bytes that have a range, and whether that is final.
  DenseMap<SlotId, SmallVector<std::pair<Region, bool>, 1>> Ranged;
  std::set<std::tuple<unsigned, ObjectId, Offsets, int64_t>> Seen;
};

void Matcher::matchNumbers(const Part &Of, ObjectId Owner, Region Where,
                           int64_t PointeeBytes) {
  if (!Seen.insert({Of.Id, Owner, Where.At, Where.Bytes}).second)
    return;
  for (SlotId Id : Memory.slotsIn(Owner, Where)) {
    Type *Ty = Memory.slot(Id).Ty;
    if (Of.IsInteger ? !Ty->isIntegerTy() : !isReal(Ty))
      continue;
    if (!is_contained(Result[Id], &Of))
      Result[Id].push_back(&Of);
    if (Of.Says.Range || Of.Says.Type)
      Ranged[Id].push_back({Where, Of.Says.Final});
  }
  for (const Pointer &Behind : Pointers.storedIn(Owner, Where))
    matchPointee(Of, Behind, PointeeBytes);
}

void Matcher::matchPointee(const Part &Of, Pointer Place, int64_t Bytes) {
  const Object &Target = Pointers.object(Place.Target);
  if (Of.Is == Part::Pointer) {
    const Part &Element = *Of.Members.front();
    Offsets Elements = Target.step(Place.At, Element.Bytes, false);
    // A pointer to a lone member of a larger struct describes only that.
    bool IsLone = Target.Element && !Elements.hasWindow() &&
                  Target.Layout->getTypeAllocSize(Target.Element) >
                      static_cast<uint64_t>(Element.Bytes);
    return matchVariable(Element, {Place.Target, IsLone ? Place.At : Elements});
  }
  if (Of.Is != Part::Numbers)
    return;
  if (!Target.Element ||
      (Place.At.First == 0 &&
       (Bytes == 0 || Target.Layout->getTypeAllocSize(Target.Element) <=
                          static_cast<uint64_t>(Bytes))))
    return matchNumbers(Of, Place.Target, {Place.At, Endless}, 0);
  Offsets Elements = Target.step(Place.At, Bytes, true);
  matchNumbers(
      Of, Place.Target,
      {Elements.hasWindow() ? Elements : Place.At, std::max<int64_t>(Bytes, 1)},
      0);
}

void Matcher::matchVariable(const Part &Of, Pointer Place) {
  Region Where{Place.At, Of.Bytes ? Of.Bytes : Endless};
  switch (Of.Is) {
  case Part::Numbers:
    return matchNumbers(Of, Place.Target, Where, Of.PointeeBytes);
  case Part::Record:
    for (const Part *Member : Of.Members)
      matchVariable(*Member, {Place.Target, Place.At.shifted(Member->Offset)});
    return;
  case Part::Array: {
    const Part &Element = *Of.Members.front();
    Offsets At = Place.At;
    if (Of.Bytes == 0)
      At = At.repeatedEvery(Element.Bytes);
    else if (Element.Bytes != 0 && Of.Bytes > Element.Bytes)
      At = At.steppedWithin(At.First, At.First + Of.Bytes, Element.Bytes);
    return matchVariable(Element, {Place.Target, At});
  }
  case Part::Pointer:
    for (const Pointer &Behind : Pointers.storedIn(Place.Target, Where))
      matchPointee(Of, Behind, 0);
  }
}

void Matcher::checkCover(ObjectId Owner, Type *Ty, Offsets At) {
  const DataLayout &Layout = *Pointers.object(Owner).Layout;
  if (auto *Struct = dyn_cast<StructType>(Ty)) {
    // Clang writes an initialiser's trailing zeros as a member of their own.
    if (!Struct->isLiteral())
      for (auto [Index, Member] : enumerate(Struct->elements()))
        checkCover(Owner, Member, At.shifted(elementOffset(Ty, Index, Layout)));
    return;
  }
  if (Ty->isArrayTy())
    return checkCover(Owner, Ty->getArrayElementType(), At);
  Region Member{At, static_cast<int64_t>(Layout.getTypeAllocSize(Ty))};
  for (SlotId Id : Memory.slotsIn(Owner, Member)) {
    auto Found = Ranged.find(Id);
    if (Found == Ranged.end() || Memory.slot(Id).Ty != Ty)
      continue;
    bool IsFinal = is_contained(make_second_range(Found->second), true);
    if (none_of(Found->second, [&](const auto &Cover) {
          return Cover.second == IsFinal && Cover.first.mayOverlap(Member);
        }))
      for (const Part *&Of : Result[Id])
        Of = Of->Bare ? Of->Bare : Of;
  }
}

void Matcher::dropSharedRanges() {
  DenseSet<ObjectId> Owners;
  for (const auto &[Id, Covers] : Ranged) {
    ObjectId Owner = Memory.slot(Id).Owner;
    Type *Struct = Pointers.object(Owner).Element;
    if (Struct && Owners.insert(Owner).second)
      checkCover(Owner, Struct,
                 Offsets::at(0).repeatedEvery(static_cast<int64_t>(
                     Pointers.object(Owner).Layout->getTypeAllocSize(Struct))));
  }
}

} // namespace

std::vector<PartList> findAnnotatedSlots(const Program &Whole,
                                         const Seeds &Annotations,
                                         const Cells &Memory) {
  Matcher Match(Memory);
  for (Module *Code : Whole.modules())
    for (auto [Global, Of] : Annotations.globals(*Code))
      if (std::optional<ObjectId> Id = Memory.pointers().objectOf(Global))
        Match.matchVariable(*Of, {*Id, Offsets::at(0)});
  for (Function *F : Whole.functions())
    for (Instruction &I : instructions(*F))
      if (std::optional<Mark> Found = Annotations.markOf(I))
        for (const Pointer &Place : Memory.pointers().of(I.getOperand(0))) {
          if (Found->Is == Mark::Object)
            Match.matchVariable(*Found->Of, Place);
          else
            Match.matchPointee(*Found->Of, Place, Found->Of->PointeeBytes);
        }
  Match.dropSharedRanges();
  return std::move(Match.Result);
}

void markStoredValues(const Program &Whole, const Seeds &Annotations,
                      const Cells &Memory) {
  std::vector<PartList> Parts = findAnnotatedSlots(Whole, Annotations, Memory);
  for (Function *F : Whole.functions())
    for (Instruction &I : instructions(*F)) {
      auto *Store = dyn_cast<StoreInst>(&I);
      ArrayRef<SlotId> Slots = Memory.slotsOf(I);
      if (!Store || Slots.empty() || !isReal(I.getOperand(0)->getType()) ||
          isa<Constant>(I.getOperand(0)) || Memory.slot(Slots.front()).Exposed)
        continue;
      const PartList &First = Parts[Slots.front()];
      if (First.size() == 1 && First.front()->Says.Range &&
          all_of(Slots, [&](SlotId Id) { return Parts[Id] == First; }))
        markStoredValue({Mark::Stored, First.front(), 0}, *Store,
                        Whole.dominators(*F));
    }
}

} // namespace taffo
