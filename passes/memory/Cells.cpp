#include "memory/Cells.h"

#include "program/Catalogue.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

#include <set>

using namespace llvm;

namespace taffo {
namespace {

/// A chain of copies carries a shape one or more steps in each round. Copies
/// that shift data along in a circle would go on for ever.
constexpr unsigned ExactCopyRounds = 12;

int64_t storeSize(Type *Ty, const DataLayout &Layout) {
  return static_cast<int64_t>(Layout.getTypeStoreSize(Ty).getKnownMinValue());
}

} // namespace

std::pair<Value *, Type *> accessOf(const Instruction &I) {
  if (isa<StoreInst>(I))
    return {I.getOperand(1), I.getOperand(0)->getType()};
  if (isa<LoadInst, AtomicRMWInst>(I))
    return {I.getOperand(0), I.getType()};
  if (isa<AtomicCmpXchgInst>(I))
    return {I.getOperand(0), I.getOperand(1)->getType()};
  return {nullptr, nullptr};
}

int64_t elementOffset(Type *Ty, unsigned Index, const DataLayout &Layout) {
  if (auto *Struct = dyn_cast<StructType>(Ty))
    return static_cast<int64_t>(
        Layout.getStructLayout(Struct)->getElementOffset(Index));
  return static_cast<int64_t>(Index *
                              Layout.getTypeAllocSize(Ty->getContainedType(0)));
}

void forEachLeaf(Constant &Initial, const DataLayout &Layout,
                 function_ref<void(int64_t, Constant &)> Visit,
                 int64_t Offset) {
  if (!isa<ConstantAggregate, ConstantDataSequential>(Initial))
    return Visit(Offset, Initial);
  for (unsigned Index = 0;
       Constant *Element = Initial.getAggregateElement(Index); ++Index)
    forEachLeaf(*Element, Layout, Visit,
                Offset + elementOffset(Initial.getType(), Index, Layout));
}

class CellBuilder {
public:
  CellBuilder(Cells &Result, const Program &Whole)
      : Result(Result), Whole(Whole), Pointers(Result.Pointers) {}
  void build();

private:
  struct Transfer {
    CallBase *Site;
    Pointer From;
    Pointer To;
  };

  unsigned shapeFor(ObjectId Owner, Region Where, Type *Ty);
  void collect(Instruction &I);
  void mirror(size_t Index, bool Backward, bool Coarsely);
  void formSlots();
  void attachAccesses();
  void fill(CallBase &Site);
  void initialise(ObjectId Id, GlobalVariable &Global);
  void expose(SlotId Id, Exposure Cause, bool MayBeWritten);
  void formCells();

  Cells &Result;
  const Program &Whole;
  const PointsTo &Pointers;
  std::map<std::tuple<ObjectId, Offsets, Type *>, unsigned> KnownShapes;
  std::vector<std::pair<Instruction *, SmallVector<unsigned, 1>>> Accesses;
  std::vector<Transfer> Transfers;
  std::vector<CallBase *> Fills;
  /// The shapes that each transfer copies from and to.
  std::set<std::tuple<size_t, unsigned, unsigned>> Links;
  /// The shapes of which a transfer copies only a part.
  std::set<std::pair<size_t, unsigned>> Torn;
};

unsigned CellBuilder::shapeFor(ObjectId Owner, Region Where, Type *Ty) {
  auto [Found, IsNew] =
      KnownShapes.try_emplace({Owner, Where.At, Ty}, Result.Shapes.size());
  if (IsNew) {
    Result.Shapes.push_back({Owner, Where, Ty});
    Cells::ShapeIndex &Index = Result.ShapesOf[Owner];
    Index.Widest = std::max(Index.Widest, Where.Bytes);
    if (Where.At.isSingle())
      Index.Single.insert({Where.At.First, Found->second});
    else
      Index.Repeating.push_back(Found->second);
  }
  return Found->second;
}

void CellBuilder::collect(Instruction &I) {
  if (auto [Address, Ty] = accessOf(I); Address) {
    int64_t Bytes = storeSize(Ty, I.getDataLayout());
    bool Aligned =
        !isa<LoadInst, StoreInst>(I) ||
        static_cast<int64_t>(getLoadStoreAlignment(&I).value()) >= Bytes;
    auto &Touched =
        Accesses.emplace_back(&I, SmallVector<unsigned, 1>()).second;
    for (Pointer P : Pointers.of(Address)) {
      // An aligned access can't start in the middle of a number.
      if (Aligned && P.At.Period != 0 && P.At.Period < Bytes)
        P.At = Offsets::at(0).repeatedEvery(Bytes);
      Touched.push_back(shapeFor(P.Target, {P.At, Bytes}, Ty));
    }
    return;
  }
  auto *Site = dyn_cast<CallBase>(&I);
  Effect Does = Site ? lookUpCall(*Site).Does : Effect::Unknown;
  if (Does == Effect::Fill || Does == Effect::AllocateZeroed ||
      Does == Effect::Share)
    Fills.push_back(Site);
  if (Does != Effect::Copy && Does != Effect::Reallocate)
    return;
  bool IsCopy = Does == Effect::Copy;
  for (const Pointer &From : Pointers.of(Site->getArgOperand(IsCopy ? 1 : 0)))
    for (const Pointer &To :
         Pointers.of(IsCopy ? Site->getArgOperand(0) : Site))
      Transfers.push_back({Site, From, To});
}

/// Gives one end of a copy the shapes of the other.
void CellBuilder::mirror(size_t Index, bool Backward, bool Coarsely) {
  auto [Site, From, To] = Transfers[Index];
  if (Backward)
    std::swap(From, To);
  const Object &Destination = Pointers.object(To.Target);
  Copy Move{From.At, Destination, To.At, constantLength(*Site)};
  for (unsigned Seen :
       Result.shapesIn(From.Target, {From.At, Move.Bytes.value_or(Endless)})) {
    Cells::Shape Source = Result.Shapes[Seen];
    auto Images = Move.image(Source.Where);
    if (!Images) {
      Torn.insert({Index, Seen});
      continue;
    }
    for (Offsets At : *Images) {
      // A delay line moves each element through all its places.
      int64_t Shift =
          From.Target == To.Target ? To.At.First - From.At.First : 0;
      if (Shift != 0 && !Move.Bytes)
        At = Destination.step(At, Shift, false);
      else if (Shift != 0 && std::abs(Shift) < *Move.Bytes &&
               !To.At.hasWindow() && To.At.Period == 0 && At.Period == 0)
        At =
            At.steppedWithin(std::min(To.At.First, From.At.First),
                             std::max(To.At.First, From.At.First) + *Move.Bytes,
                             std::abs(Shift));
      if (Coarsely && !KnownShapes.contains({To.Target, At, Source.Ty}))
        At = Offsets::at(At.First).repeatedEvery(Source.Where.Bytes);
      unsigned Image = shapeFor(To.Target, {At, Source.Where.Bytes}, Source.Ty);
      Links.insert({Index, Backward ? Image : Seen, Backward ? Seen : Image});
    }
  }
}

void CellBuilder::expose(SlotId Id, Exposure Cause, bool MayBeWritten) {
  Slot &Place = Result.Slots[Id];
  if (!Place.Exposed)
    Place.Exposed = Cause;
  Place.HasUnknownWriter |= MayBeWritten;
}

void CellBuilder::formSlots() {
  IntEqClasses Classes(Result.Shapes.size());
  std::vector<bool> Clashes(Result.Shapes.size());
  for (auto [Index, Each] : enumerate(Result.Shapes))
    for (unsigned Other : Result.shapesIn(Each.Owner, Each.Where)) {
      const Cells::Shape &Overlapping = Result.Shapes[Other];
      if (Each.Ty == Overlapping.Ty &&
          Each.Where.linesUpWith(Overlapping.Where))
        Classes.join(Index, Other);
      else
        Clashes[Index] = true;
    }
  Classes.compress();

  for (auto [Index, Each] : enumerate(Result.Shapes)) {
    Each.InSlot = Classes[Index];
    if (Each.InSlot == Result.Slots.size())
      Result.Slots.push_back({Each.Owner, Each.Ty, Each.Where.At.First});
    const Object &Owner = Pointers.object(Each.Owner);
    const auto *Global = dyn_cast<GlobalVariable>(Owner.Origin);
    bool IsFixed =
        Global && Global->isConstant() && Global->hasDefinitiveInitializer();
    if (Owner.EscapesAt)
      expose(Each.InSlot, {Exposure::Escapes, Owner.EscapesAt}, !IsFixed);
    if (Owner.InspectedAt)
      expose(Each.InSlot, {Exposure::Escapes, Owner.InspectedAt}, false);
    if (Clashes[Index])
      expose(Each.InSlot, {Exposure::Bits, nullptr}, true);
  }
}

void CellBuilder::attachAccesses() {
  for (auto &[I, Touched] : Accesses)
    for (unsigned Shape : Touched) {
      SlotId Id = Result.Shapes[Shape].InSlot;
      SmallVector<SlotId, 1> &Known = Result.Accessed[I];
      if (is_contained(Known, Id))
        continue;
      Known.push_back(Id);
      if (!isa<StoreInst>(I))
        Result.Slots[Id].Loads.push_back(I);
      if (!isa<LoadInst>(I))
        Result.Slots[Id].Stores.push_back(I);
      if (I->isVolatile())
        expose(Id, {Exposure::Volatile, I}, true);
    }

  for (auto [Index, From, To] : Links) {
    std::pair<SlotId, Instruction *> Source{Result.Shapes[From].InSlot,
                                            Transfers[Index].Site};
    auto &Sources = Result.Slots[Result.Shapes[To].InSlot].CopiedFrom;
    if (!is_contained(Sources, Source))
      Sources.push_back(Source);
  }
  for (auto [Index, Shape] : Torn)
    expose(Result.Shapes[Shape].InSlot, {Exposure::Bits, Transfers[Index].Site},
           true);
}

void CellBuilder::fill(CallBase &Site) {
  Effect Does = lookUpCall(Site).Does;
  const auto *Byte = Does == Effect::Fill
                         ? dyn_cast<Constant>(Site.getArgOperand(1))
                         : nullptr;
  bool Zeroes = Does == Effect::AllocateZeroed || (Byte && Byte->isNullValue());
  SmallVector<Value *> Written = {Site.getArgOperand(0)};
  if (Does == Effect::AllocateZeroed)
    Written = {&Site};
  else if (Does == Effect::Share)
    Written.assign(Site.arg_begin() + 1, Site.arg_end());

  for (Value *Address : Written)
    for (const Pointer &P : Pointers.of(Address))
      for (SlotId Id : Result.slotsIn(
               P.Target, {P.At, constantLength(Site).value_or(Endless)})) {
        if (!Zeroes)
          expose(Id, {Exposure::Bits, &Site}, true);
        else if (Slot &Place = Result.Slots[Id];
                 !is_contained(Place.Fills, &Site)) {
          Place.StartsAtZero = true;
          Place.Fills.push_back(&Site);
        }
      }
}

void CellBuilder::initialise(ObjectId Id, GlobalVariable &Global) {
  const DataLayout &Layout = Global.getDataLayout();
  forEachLeaf(
      *Global.getInitializer(), Layout, [&](int64_t Offset, Constant &Leaf) {
        if (isa<UndefValue>(Leaf))
          return;
        Region Where{Offsets::at(Offset), storeSize(Leaf.getType(), Layout)};
        for (unsigned Shape : Result.shapesIn(Id, Where)) {
          const Cells::Shape &Access = Result.Shapes[Shape];
          Slot &Place = Result.Slots[Access.InSlot];
          if (Leaf.isNullValue())
            Place.StartsAtZero = true;
          else if (Access.Ty != Leaf.getType() ||
                   !Access.Where.linesUpWith(Where) || !isa<ConstantData>(Leaf))
            expose(Access.InSlot, {Exposure::Bits, &Global}, true);
          else if (Place.Initial.empty() ||
                   Place.Initial.back().first != Offset)
            Place.Initial.emplace_back(Offset, &Leaf);
        }
      });
}

void CellBuilder::formCells() {
  IntEqClasses Classes(Result.Slots.size());
  for (const auto &[I, Touched] : Result.Accessed)
    for (SlotId Id : Touched)
      Classes.join(Touched.front(), Id);
  for (auto [Id, Place] : enumerate(Result.Slots))
    for (auto [Source, Site] : Place.CopiedFrom)
      Classes.join(Id, Source);
  Classes.compress();

  std::vector<Exposure> Causes(Classes.getNumClasses());
  for (auto [Id, Place] : enumerate(Result.Slots)) {
    Place.Cell = Classes[Id];
    if (!Causes[Place.Cell])
      Causes[Place.Cell] = Place.Exposed;
  }
  for (Slot &Place : Result.Slots)
    if (!Place.Exposed)
      Place.Exposed = Causes[Place.Cell];
}

void CellBuilder::build() {
  Result.ShapesOf.resize(Pointers.objectCount());
  for (Function *F : Whole.functions())
    if (Pointers.mayRun(*F))
      for (Instruction &I : instructions(*F))
        collect(I);

  for (size_t Round = 0, Before = 0; Before != Result.Shapes.size(); ++Round) {
    Before = Result.Shapes.size();
    for (size_t Index = 0; Index < Transfers.size(); ++Index) {
      mirror(Index, false, Round >= ExactCopyRounds);
      mirror(Transfers.size() - 1 - Index, true, Round >= ExactCopyRounds);
    }
  }

  formSlots();
  attachAccesses();
  for (CallBase *Site : Fills)
    fill(*Site);
  for (ObjectId Id = 0; Id < Pointers.objectCount(); ++Id)
    if (auto *Global = dyn_cast<GlobalVariable>(Pointers.object(Id).Origin);
        Global && Global->hasInitializer() && Result.ShapesOf[Id].Widest != 0)
      initialise(Id, *Global);
  formCells();
}

Cells::Cells(const Program &Whole, const PointsTo &Pointers)
    : Pointers(Pointers) {
  CellBuilder(*this, Whole).build();
}

ArrayRef<SlotId> Cells::slotsOf(const Instruction &Access) const {
  auto Found = Accessed.find(&Access);
  return Found == Accessed.end() ? ArrayRef<SlotId>() : Found->second;
}

SmallVector<unsigned> Cells::shapesIn(ObjectId Owner,
                                      const Region &Where) const {
  const ShapeIndex &Index = ShapesOf[Owner];
  auto First = Index.Single.begin(), Last = Index.Single.end();
  if (Where.At.isSingle()) {
    First = Index.Single.upper_bound(Where.At.First - Index.Widest);
    Last = Index.Single.lower_bound(Where.At.First + Where.Bytes);
  }
  SmallVector<unsigned> Found = to_vector(Index.Repeating);
  if (Where.Bytes > 0 && Index.Widest > 0)
    append_range(Found, make_second_range(make_range(First, Last)));
  erase_if(Found,
           [&](unsigned Id) { return !Shapes[Id].Where.mayOverlap(Where); });
  return Found;
}

SmallVector<SlotId> Cells::slotsIn(ObjectId Owner, const Region &Where) const {
  SmallVector<SlotId> Found;
  for (unsigned Id : shapesIn(Owner, Where))
    Found.push_back(Shapes[Id].InSlot);
  sort(Found);
  Found.erase(unique(Found), Found.end());
  return Found;
}

bool Cells::isAccessedAs(ObjectId Owner, const Region &Where, Type *Ty) const {
  return any_of(shapesIn(Owner, Where), [&](unsigned Id) {
    return Shapes[Id].Ty == Ty && Shapes[Id].Where.linesUpWith(Where);
  });
}

} // namespace taffo
