#include "graph/Views.h"

#include "graph/Footprints.h"
#include "graph/Timeline.h"
#include "numeric/Components.h"
#include "program/Catalogue.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace taffo {
namespace {

/// These keep the work linear in the size of the program.
constexpr size_t MostPairs = 1 << 14;
constexpr int64_t MostElements = 1 << 16;

struct Access {
  Instruction *At;
  Moment When;
  /// The elements of the object that it may touch; empty if that is not known.
  BitVector Touched{};
  /// For a write that is sure to touch them all: where it starts and is done.
  Moment Starts{}, Ends{};
  const Loop *Sweeps = nullptr;
};

class SlotReader {
public:
  SlotReader(const Graph &Flow, const Subject &From, Timeline &Order,
             NodeId Place);
  /// Whether no read can come before a write in the life of a local.
  bool isWrittenFirst();
  void findViews(std::vector<View> &Views);

private:
  bool runsOnce(const Moment &When) const;
  int64_t countElements();
  Access describe(Instruction &I, bool Writes);
  bool isComparable(const Access &A, const Access &B) const;
  bool shareCall(const Access &A, const Access &B) const;
  bool mayReach(const Access &First, const Access &Then, const Moment &Since);
  const Access *lastOverwrite(const Access &Read) const;
  std::optional<View> viewOf(const Access &Read);

  const Graph &Flow;
  const Subject &From;
  Timeline &Order;
  NodeId Place;
  const Slot &Memory;
  AllocaInst *Local;
  int64_t ElementBytes;
  int64_t Elements = 0;
  /// Where a local's life starts, if not with its function.
  Moment Birth;
  /// The slot's inputs in order, then its fills.
  std::vector<Access> Writes;
  std::vector<Access> Reads;
};

SlotReader::SlotReader(const Graph &Flow, const Subject &From, Timeline &Order,
                       NodeId Place)
    : Flow(Flow), From(From), Order(Order), Place(Place),
      Memory(From.Memory.slot(Flow[Place].InSlot)),
      Local(dyn_cast<AllocaInst>(Flow[Place].Origin)),
      ElementBytes(Memory.Ty->isFloatTy() ? 4 : 8) {
  Elements = countElements();
  if (Instruction *Start = Local ? birthOf(*Local) : nullptr)
    Birth = Order.momentOf(*Start, Local->getFunction());
  for (const Input &In : Flow[Place].Inputs)
    Writes.push_back(describe(*In.At, true));
  for (Instruction *Fill : Memory.Fills)
    Writes.push_back(describe(*Fill, true));
  for (Graph::User Use : Flow.Users[Place])
    Reads.push_back(describe(Flow[Use.Of].Is == Op::Slot
                                 ? *Flow[Use.Of].Inputs[Use.Index].At
                                 : *Flow.placeOf(Use.Of),
                             false));
}

/// Whether \p When starts in a function of which the object sees only one call.
bool SlotReader::runsOnce(const Moment &When) const {
  Function *Root = When.empty() ? nullptr : When.front()->getFunction();
  return Root && (Local ? Root == Local->getFunction()
                        : Root->getName() == "main" && Root->use_empty());
}

/// Zero unless the object is one run of bytes: not several allocations, nor one
/// with a copy on each thread or processor.
int64_t SlotReader::countElements() {
  Value *Origin = Flow[Place].Origin;
  auto *Global = dyn_cast<GlobalVariable>(Origin);
  auto *Made = dyn_cast<Instruction>(Origin);
  if ((Global ? Global->getParent() : Made->getModule()) !=
          From.Whole.modules().back() ||
      (Global &&
       (Global->isThreadLocal() || Global->hasAttribute(SharedAttribute))))
    return 0;
  if (Made && !Local) {
    Moment When = Order.momentOf(*Made, nullptr);
    if (!runsOnce(When) || !Order.loopsAround(When, When, {}).empty())
      return 0;
  }
  int64_t Count = constantSizeOf(*Origin).value_or(0) / ElementBytes;
  return Count <= MostElements ? Count : 0;
}

Access SlotReader::describe(Instruction &I, bool Writes) {
  const Function *Root = Local ? Local->getFunction() : nullptr;
  Access New{&I, Order.momentOf(I, Root)};
  Value *Address = accessOf(I).first;
  std::optional<int64_t> Bytes = ElementBytes;
  if (auto *Site = dyn_cast<CallBase>(&I)) {
    Bytes = constantLength(*Site);
    Address = Bytes ? Site->getArgOperand(Writes ? 0 : 1) : nullptr;
  }
  if (!Address || Elements == 0)
    return New;

  New.Touched.resize(Elements);
  auto Touch = [&](int64_t Offset) {
    int64_t First = std::clamp<int64_t>(Offset / ElementBytes, 0, Elements);
    New.Touched.set(
        First, std::clamp((Offset + *Bytes) / ElementBytes, First, Elements));
  };
  std::optional<Sweep> Exact = sweepOf(I, *Address, From, MostElements);
  if (Exact && Exact->Owner == Memory.Owner &&
      all_of(Exact->Offsets,
             [&](int64_t Offset) { return Offset % ElementBytes == 0; })) {
    for_each(Exact->Offsets, Touch);
    if (Writes && Exact->IsComplete) {
      const Loop *L = New.Sweeps = Exact->Outermost;
      New.Starts = Order.momentOf(
          L ? *L->getLoopPredecessor()->getTerminator() : I, Root);
      New.Ends =
          Order.momentOf(L ? *L->getLoopLatch()->getTerminator() : I, Root);
    }
    return New;
  }
  for (const Pointer &P : From.Memory.pointers().of(Address))
    for (int64_t Index = 0; P.Target == Memory.Owner && Index < Elements;
         ++Index)
      if (Region{P.At, *Bytes}.mayOverlap(
              {Offsets::at(Index * ElementBytes), ElementBytes}))
        New.Touched.set(Index);
  return New;
}

bool SlotReader::isComparable(const Access &A, const Access &B) const {
  return runsOnce(A.When) && runsOnce(B.When);
}

/// Whether they are comparable within one call of a function that has several.
/// That is enough after an overwrite, which cuts off the earlier calls.
bool SlotReader::shareCall(const Access &A, const Access &B) const {
  return !A.When.empty() && !B.When.empty() &&
         A.When.front()->getFunction() == B.When.front()->getFunction() &&
         From.Whole.isInMainThread(*A.When.front()->getFunction());
}

/// Whether \p Then may touch a place after \p First did, with no \p Since
/// between them.
bool SlotReader::mayReach(const Access &First, const Access &Then,
                          const Moment &Since) {
  if (!First.Touched.empty() && !Then.Touched.empty() &&
      !First.Touched.anyCommon(Then.Touched))
    return false;
  if (!isComparable(First, Then) && (Since.empty() || !shareCall(First, Then)))
    return true;
  if (!Since.empty() && Order.isEarlier(First.When, Since))
    return false;
  return Order.mayLeadTo(First.When, Then.When) ||
         any_of(Order.loopsAround(First.When, Then.When, Since),
                [&](const Loop *L) {
                  return !L ||
                         (!iterationsAreApart({First.At, Then.At}, *L, From) &&
                          mayTouchLater(*First.At, *Then.At, *L, From));
                });
}

/// The first of the writes that together replace all that \p Read may touch.
const Access *SlotReader::lastOverwrite(const Access &Read) const {
  SmallVector<const Access *> Before;
  for (const Access &Write : Writes)
    if (!Write.Ends.empty() &&
        (isComparable(Write, Read) || shareCall(Write, Read)) &&
        Write.Touched.anyCommon(Read.Touched) &&
        !(Write.Sweeps &&
          any_of(Read.When,
                 [&](Instruction *I) { return Write.Sweeps->contains(I); })) &&
        Order.dominates(Write.Ends, Read.When))
      Before.push_back(&Write);
  sort(Before, [&](const Access *A, const Access *B) {
    return Order.isEarlier(B->Starts, A->Starts);
  });
  BitVector Left = Read.Touched;
  for (const Access *Write : Before)
    if (Left.reset(Write->Touched).none())
      return Write;
  return nullptr;
}

bool SlotReader::isWrittenFirst() {
  return Local && none_of(Reads, [&](const Access &Read) {
           return any_of(Writes, [&](const Access &Write) {
             return mayReach(Read, Write,
                             isComparable(Read, Write) && !Birth.empty() &&
                                     Order.dominates(Birth, Write.When)
                                 ? Birth
                                 : Moment());
           });
         });
}

/// None if \p Read may see everything.
std::optional<View> SlotReader::viewOf(const Access &Read) {
  const Access *Overwrite = lastOverwrite(Read);
  Moment Since = Overwrite ? Overwrite->Starts : Moment();
  if (!Overwrite && !Birth.empty() && runsOnce(Read.When) &&
      Order.dominates(Birth, Read.When))
    Since = Birth;
  View New{Place};
  New.Since = Since.empty() ? nullptr : Since.back();
  New.Given = Overwrite ? Interval::empty() : Flow[Place].Given;
  for (auto [Index, Write] : enumerate(Writes)) {
    if (!mayReach(Write, Read, Since))
      continue;
    if (Index < Flow[Place].Inputs.size())
      New.Writers.push_back(Index);
    else
      New.Given = New.Given.join(Interval::point(0));
  }
  if (!Overwrite && New.Writers.size() == Flow[Place].Inputs.size())
    return std::nullopt;
  return New;
}

void SlotReader::findViews(std::vector<View> &Views) {
  size_t First = Views.size();
  for (auto [Read, Use] : zip(Reads, Flow.Users[Place])) {
    std::optional<View> New = viewOf(Read);
    if (!New)
      continue;
    auto Same = std::find_if(Views.begin() + First, Views.end(), [&](View &V) {
      return V.Since == New->Since && V.Writers == New->Writers &&
             V.Given == New->Given;
    });
    (Same == Views.end() ? Views.emplace_back(*New) : *Same)
        .Readers.push_back(Use);
  }
}

/// Views of one slot that lie on one cycle would each count its passes.
void mergeAlongCycles(const Graph &Flow, std::vector<View> &Views) {
  Adjacency Edges(Flow.size() + Views.size());
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    for (const Input &In : Flow[Id].Inputs)
      Edges[Id].push_back(In.From);
  for (auto [Index, Each] : enumerate(Views))
    for (Graph::User Use : Each.Readers)
      Edges[Use.Of][Use.Index] = Flow.size() + Index;
  for (auto [Index, Each] : enumerate(Views))
    for (unsigned Writer : Each.Writers)
      Edges[Flow.size() + Index].push_back(Edges[Each.Of][Writer]);

  for (const std::vector<unsigned> &Members : findComponents(Edges)) {
    SmallDenseMap<std::pair<NodeId, Instruction *>, View *> Kept;
    for (unsigned Member : Members) {
      if (Member < Flow.size())
        continue;
      View &Own = Views[Member - Flow.size()];
      View &Into = *Kept.try_emplace({Own.Of, Own.Since}, &Own).first->second;
      if (&Into == &Own)
        continue;
      append_range(Into.Readers, std::exchange(Own.Readers, {}));
      append_range(Into.Writers, Own.Writers);
      sort(Into.Writers);
      Into.Writers.erase(unique(Into.Writers), Into.Writers.end());
      Into.Given = Into.Given.join(Own.Given);
    }
  }
  erase_if(Views, [](const View &Each) { return Each.Readers.empty(); });
}

} // namespace

std::vector<View> findViews(Graph &Flow, const Subject &From) {
  Timeline Order(From.Whole);
  std::vector<View> Views;
  for (NodeId Id = 0; Id < Flow.size() && Flow[Id].Is == Op::Slot; ++Id) {
    const Slot &Place = From.Memory.slot(Flow[Id].InSlot);
    size_t Writes = Flow[Id].Inputs.size() + Place.Fills.size();
    if (Place.Exposed || Writes == 0 ||
        Writes * Flow.Users[Id].size() > MostPairs ||
        any_of(Place.Stores, [](Instruction *I) { return I->isAtomic(); }))
      continue;
    SlotReader Reader(Flow, From, Order, Id);
    Flow.Nodes[Id].IsWrittenFirst = Reader.isWrittenFirst();
    Reader.findViews(Views);
  }
  return Views;
}

void addViews(Graph &Flow, std::vector<View> Views) {
  mergeAlongCycles(Flow, Views);
  for (auto [Index, Each] : enumerate(Views))
    for (Graph::User Use : Each.Readers)
      Flow.Nodes[Use.Of].Inputs[Use.Index].From = Flow.size() + Index;
  for (const View &Each : Views) {
    Node New = Flow[Each.Of];
    New.Inputs.clear();
    for (unsigned Writer : Each.Writers)
      New.Inputs.push_back(Flow[Each.Of].Inputs[Writer]);
    New.Given = Each.Given;
    New.Since = Each.Since;
    Flow.Nodes.push_back(std::move(New));
  }
  findUsers(Flow);
}

} // namespace taffo
