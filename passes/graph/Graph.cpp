#include "graph/Graph.h"

#include "graph/Views.h"
#include "program/Bits.h"
#include "program/Catalogue.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/SimplifyQuery.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace taffo {
namespace {

double valueOf(const Constant &Number) {
  return cast<ConstantFP>(Number).getValueAPF().convertToDouble();
}

bool isMachineInteger(Type *Ty) {
  return Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 64;
}

/// Clang multiplies complex numbers in line, and asks the library only if both
/// parts come out as NaN. Gives the part that \p Operand of a phi replaces
/// then.
Value *beforeRecovery(const Use &Operand) {
  auto *Phi = dyn_cast<PHINode>(Operand.getUser());
  if (!Phi ||
      none_of(*Phi->getIncomingBlock(Operand), [](const Instruction &I) {
        const auto *Site = dyn_cast<CallBase>(&I);
        return Site && is_contained({"__mulsc3", "__muldc3"},
                                    Site->getCalledOperand()->getName());
      }))
    return nullptr;
  BasicBlock *Test = Phi->getIncomingBlock(Operand)->getSinglePredecessor();
  int Index = Test ? Phi->getBasicBlockIndex(Test) : -1;
  Value *Part = Index < 0 ? nullptr : Phi->getIncomingValue(Index);
  return Part && any_of(Part->users(),
                        [](const User *U) {
                          return isa<FCmpInst>(U) &&
                                 cast<FCmpInst>(U)->getPredicate() ==
                                     CmpInst::FCMP_UNO;
                        })
             ? Part
             : nullptr;
}

/// The first arguments for which \p Call gives a finite number.
Interval windowOf(const Node &Call) {
  // Below it, a logarithm would have a range that starves its usual results.
  constexpr double LeastPositive = 0x1p-64;
  constexpr double NearlyOne = 1 - 0x1p-24;
  using enum MathFunction;
  switch (Call.Function) {
  case Log:
  case Log2:
  case Log10:
    return Interval::between(LeastPositive, Infinity);
  case Log1p:
    return Interval::between(-NearlyOne, Infinity);
  case Atanh:
    return Interval::between(-NearlyOne, NearlyOne);
  case Pow: {
    auto *Power = dyn_cast<ConstantFP>(Call.Inputs[1].Operand->get());
    // A whole power takes a base of either sign.
    if (Power && Power->getValue().isInteger())
      return Interval::unknown();
    return Interval::between(Power && !Power->isNegative() ? 0 : LeastPositive,
                             Infinity);
  }
  default:
    return Call.Inputs.size() == 1 &&
                   domainOf(Call.Function) != Interval::unbounded()
               ? domainOf(Call.Function)
               : Interval::unknown();
  }
}

class GraphBuilder {
public:
  explicit GraphBuilder(const Subject &From) : From(From) {}
  Graph build();

private:
  NodeId add(Op Is, Value *Origin, Type *Ty);
  NodeId numberFor(Value *V);
  void connect(NodeId To, Use &Operand);
  bool hasOwnInterface(const Function &F) const;

  void addSlots();
  Op classifyCall(CallBase &Site) const;
  Op classify(Instruction &I) const;
  void declare(Function &F);
  void connectFromInteger(NodeId Id, Instruction &I);
  void connectValue(NodeId Id, Instruction &I);
  void connectStore(NodeId Id, Instruction &I);
  void connectUpdate(AtomicRMWInst &Update);
  void connectUse(Instruction &I);
  void finish();

  const Subject &From;
  Graph Flow;
  DenseMap<SlotId, NodeId> SlotNodes;
  DenseMap<const Function *, NodeId> Results;
};

NodeId GraphBuilder::add(Op Is, Value *Origin, Type *Ty) {
  Flow.Nodes.push_back({Is, Origin, Ty});
  return Flow.size() - 1;
}

NodeId GraphBuilder::numberFor(Value *V) {
  if (auto Known = Flow.Numbers.find(V); Known != Flow.Numbers.end())
    return Known->second;
  bool IsKnown = isa<ConstantFP, UndefValue>(V);
  NodeId Id = add(IsKnown ? Op::Constant : Op::Unknown, V, V->getType());
  if (auto *Number = dyn_cast<ConstantFP>(V))
    Flow.Nodes[Id].Given = Interval::point(valueOf(*Number));
  return Flow.Numbers[V] = Id;
}

void GraphBuilder::connect(NodeId To, Use &Operand) {
  auto *At = cast<Instruction>(Operand.getUser());
  if (auto *Phi = dyn_cast<PHINode>(At))
    At = Phi->getIncomingBlock(Operand)->getTerminator();
  Value *Part = beforeRecovery(Operand);
  NodeId Source = numberFor(Part ? Part : Operand);
  Flow.Nodes[To].Inputs.push_back({Source, &Operand, At});
}

/// Whether we are free to change how \p F takes and returns reals.
bool GraphBuilder::hasOwnInterface(const Function &F) const {
  return From.Whole.isClosed(F) &&
         none_of(F,
                 [](const BasicBlock &Block) {
                   return Block.getTerminatingMustTailCall();
                 }) &&
         all_of(From.Whole.callsTo(F),
                [](const Call &Each) {
                  return Each.Is == Call::Direct &&
                         !Each.Site->isMustTailCall();
                }) &&
         !F.hasFnAttribute(KernelAttribute);
}

void GraphBuilder::addSlots() {
  for (auto [Id, Place] : enumerate(From.Memory.slots())) {
    if (!isReal(Place.Ty))
      continue;
    SlotNodes[Id] = add(
        Op::Slot, From.Memory.pointers().object(Place.Owner).Origin, Place.Ty);
    Node &New = Flow.Nodes.back();
    New.InSlot = Id;
    New.Parts = From.SlotParts[Id];
    New.Given = Place.StartsAtZero ? Interval::point(0) : Interval::empty();
    for (auto [Offset, Initial] : Place.Initial)
      New.Given = New.Given.join(Interval::point(valueOf(*Initial)));
  }
  for (auto [Id, Place] : enumerate(From.Memory.slots())) {
    if (!isReal(Place.Ty))
      continue;
    for (auto [Source, Site] : Place.CopiedFrom)
      Flow.Nodes[SlotNodes[Id]].Inputs.push_back(
          {SlotNodes[Source], nullptr, Site});
    if (Place.HasUnknownWriter) {
      NodeId Anything = add(Op::Unknown, nullptr, Place.Ty);
      Flow.Nodes[SlotNodes[Id]].Inputs.push_back({Anything});
    }
  }
}

Op GraphBuilder::classifyCall(CallBase &Site) const {
  if (From.Annotations.markOf(Site))
    return Op::Mark;
  if (Results.contains(Site.getCalledFunction()))
    return Op::Returned;
  StringRef Name = mathNameOf(Site);
  if (Name.empty() || Site.getType() != Site.getArgOperand(0)->getType())
    return Op::Unknown;
  if (Name == "fabs" && Site.arg_size() == 1)
    return Op::Absolute;
  if ((Name == "fmin" || Name == "fmax") && Site.arg_size() == 2)
    return Name == "fmin" ? Op::Minimum : Op::Maximum;
  std::optional<MathFunction> Known = findMathFunction(Name);
  return Known && arityOf(*Known) == Site.arg_size() ? Op::Math : Op::Unknown;
}

Op GraphBuilder::classify(Instruction &I) const {
  switch (I.getOpcode()) {
  case Instruction::FAdd:
    return Op::Add;
  case Instruction::FSub:
    return Op::Subtract;
  case Instruction::FMul:
    return Op::Multiply;
  case Instruction::FDiv:
    return Op::Divide;
  case Instruction::FNeg:
    return Op::Negate;
  case Instruction::FRem:
    return Op::Math;
  case Instruction::PHI:
    return Op::Phi;
  case Instruction::Select:
    return Op::Select;
  case Instruction::FPExt:
  case Instruction::FPTrunc:
  case Instruction::Freeze:
    return isReal(I.getOperand(0)->getType()) ? Op::Cast : Op::Unknown;
  case Instruction::SIToFP:
  case Instruction::UIToFP:
    return isMachineInteger(I.getOperand(0)->getType()) ? Op::FromInteger
                                                        : Op::Unknown;
  case Instruction::Load:
  case Instruction::AtomicRMW:
    return From.Memory.slotsOf(I).empty() ? Op::Unknown : Op::Load;
  case Instruction::Call:
  case Instruction::Invoke:
    return classifyCall(cast<CallBase>(I));
  default:
    return traceUnpacking(From.Whole, I) ? Op::Unpacked : Op::Unknown;
  }
}

void GraphBuilder::declare(Function &F) {
  bool IsOwn = hasOwnInterface(F);
  for (Argument &Parameter : F.args())
    if (isReal(Parameter.getType()))
      Flow.Numbers[&Parameter] = add(IsOwn ? Op::Parameter : Op::Unknown,
                                     &Parameter, Parameter.getType());
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block)
      if (isReal(I.getType()))
        Flow.Numbers[&I] = add(classify(I), &I, I.getType());
}

void GraphBuilder::connectFromInteger(NodeId Id, Instruction &I) {
  ConstantRange Range = From.Claimed.at(I.getOperandUse(0));
  Flow.Nodes[Id].IsClaimed = Range != From.Integers.at(I.getOperandUse(0));
  Flow.Nodes[Id].Given = toInterval(Range, isa<SIToFPInst>(I));
  Value *Integer = I.getOperand(0);
  Flow.Nodes[Id].SkipsZero =
      !Range.contains(APInt::getZero(Range.getBitWidth())) ||
      isKnownNonZero(Integer,
                     SimplifyQuery(I.getDataLayout(),
                                   &From.Whole.dominators(*I.getFunction()),
                                   nullptr, &I));
  while (isa<SExtInst, ZExtInst>(Integer)) {
    Integer = cast<Instruction>(Integer)->getOperand(0);
    Flow.Nodes[Id].IsConnected |= From.Claimed.factsUsed().contains(Integer);
  }
  Flow.Nodes[Id].IsConnected |= From.Claimed.factsUsed().contains(Integer);

  auto *Whole = dyn_cast<Instruction>(I.getOperand(0));
  if (Whole &&
      (isa<SIToFPInst>(I) ? isa<FPToSIInst>(Whole) : isa<FPToUIInst>(Whole)) &&
      isReal(Whole->getOperand(0)->getType())) {
    NodeId Source = numberFor(Whole->getOperand(0));
    Flow.Nodes[Id].Inputs.push_back({Source});
  }
}

void GraphBuilder::connectValue(NodeId Id, Instruction &I) {
  auto *Site = dyn_cast<CallBase>(&I);
  switch (Flow[Id].Is) {
  case Op::Unknown:
    return connectUse(I);
  case Op::Unpacked:
    if (auto Sources = traceUnpacking(From.Whole, I))
      for (Packed Source : *Sources) {
        NodeId Real = numberFor(Source.Real);
        Flow.Nodes[Id].Inputs.push_back({Real});
      }
    return;
  case Op::FromInteger:
    return connectFromInteger(Id, I);
  case Op::Load:
    for (SlotId Place : From.Memory.slotsOf(I))
      Flow.Nodes[Id].Inputs.push_back({SlotNodes[Place]});
    if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
      connectUpdate(*Update);
    return;
  case Op::Returned:
    Flow.Nodes[Id].Inputs.push_back({Results[Site->getCalledFunction()]});
    return connectUse(I);
  case Op::Mark:
    if (std::optional<Mark> Found = From.Annotations.markOf(I);
        Found && Found->Is == Mark::Value)
      Flow.Nodes[Id].Parts.push_back(Found->Of);
    break;
  case Op::Math:
    Flow.Nodes[Id].Function =
        findMathFunction(Site ? mathNameOf(*Site) : "fmod")
            .value_or(MathFunction::Fmod);
    break;
  default:
    break;
  }
  for (Use &Operand : I.operands())
    if (isReal(Operand->getType()))
      connect(Id, Operand);
  if (Node &Each = Flow.Nodes[Id]; Each.Is == Op::Math && From.May.Guess)
    Each.Inputs.front().Window = windowOf(Each);
}

void GraphBuilder::connectStore(NodeId Id, Instruction &I) {
  for (SlotId Place : From.Memory.slotsOf(I))
    Flow.Nodes[SlotNodes[Place]].Inputs.push_back({Id, nullptr, &I});
}

/// An atomic addition is a load, a sum and a store with one origin.
void GraphBuilder::connectUpdate(AtomicRMWInst &Update) {
  AtomicRMWInst::BinOp Does = Update.getOperation();
  NodeId New = add(Does == AtomicRMWInst::FAdd   ? Op::Add
                   : Does == AtomicRMWInst::FSub ? Op::Subtract
                                                 : Op::Unknown,
                   &Update, Update.getType());
  if (Flow[New].Is == Op::Unknown) {
    connectUse(Update);
  } else {
    Flow.Nodes[New].Inputs.push_back({Flow.Numbers[&Update]});
    connect(New, Update.getOperandUse(1));
  }
  NodeId Store = add(Op::Store, &Update, Update.getType());
  Flow.Nodes[Store].Inputs.push_back({New});
  connectStore(Store, Update);
}

/// Connects the real operands of an instruction that computes no known real.
void GraphBuilder::connectUse(Instruction &I) {
  SmallVector<Use *> Reals;
  for (Use &Operand : I.operands())
    if (isReal(Operand->getType()))
      Reals.push_back(&Operand);
  if (Reals.empty())
    return;

  auto *Site = dyn_cast<CallBase>(&I);
  Function *Callee = Site ? Site->getCalledFunction() : nullptr;
  if (Callee && !Callee->isDeclaration()) {
    auto First = Flow.Numbers.find(Callee->getArg(std::min<size_t>(
        Reals.front()->getOperandNo(), Callee->arg_size() - 1)));
    if (First != Flow.Numbers.end() &&
        Flow[First->second].Is == Op::Parameter) {
      for (Use *Operand : Reals)
        connect(Flow.Numbers[Callee->getArg(Operand->getOperandNo())],
                *Operand);
      return;
    }
  }
  if (isa<ReturnInst>(I) && Results.contains(I.getFunction()))
    return connect(Results[I.getFunction()], *Reals.front());

  std::optional<MathFunction> Rounds =
      Site ? roundingToInteger(*Site) : std::nullopt;
  Op Is = Op::Sink;
  if (isa<FCmpInst>(I))
    Is = Op::Compare;
  else if ((Rounds || isa<FPToSIInst, FPToUIInst>(I)) &&
           isMachineInteger(I.getType()))
    Is = Op::ToInteger;
  else if (isa<StoreInst>(I) && !From.Memory.slotsOf(I).empty())
    Is = Op::Store;
  NodeId Id = add(Is, &I, Reals.front()->get()->getType());
  Flow.Nodes[Id].Function = Rounds.value_or(MathFunction::Trunc);
  for (Use *Operand : Reals)
    connect(Id, *Operand);
  if (Is == Op::Store) {
    Flow.Numbers[&I] = Id;
    connectStore(Id, I);
  }
}

void GraphBuilder::finish() {
  IntEqClasses Classes(Flow.size());
  findUsers(Flow);
  for (auto [Id, Each] : enumerate(Flow.Nodes))
    for (const Input &In : Each.Inputs)
      if (Flow[In.From].Is != Op::Constant && Each.Is != Op::Sink)
        Classes.join(Id, In.From);
  Classes.compress();
  std::vector<bool> Seeded(Classes.getNumClasses());
  for (auto [Id, Each] : enumerate(Flow.Nodes))
    if (Each.IsConnected || !Each.Parts.empty())
      Seeded[Classes[Id]] = true;
  for (auto [Id, Each] : enumerate(Flow.Nodes))
    Each.IsConnected = Seeded[Classes[Id]];
}

Graph GraphBuilder::build() {
  addSlots();
  for (Function *F : From.Whole.functions())
    if (isReal(F->getReturnType()) && hasOwnInterface(*F))
      Results[F] = add(Op::Result, F, F->getReturnType());
  for (Function *F : From.Whole.functions())
    declare(*F);
  for (Function *F : From.Whole.functions())
    for (Instruction &I : instructions(*F)) {
      if (isReal(I.getType()))
        connectValue(numberFor(&I), I);
      else
        connectUse(I);
    }
  finish();
  return std::move(Flow);
}

} // namespace

std::optional<MathFunction> roundingToInteger(const CallBase &Site) {
  StringRef Name = mathNameOf(Site);
  if (Name == "lround" || Name == "llround")
    return MathFunction::Round;
  if (Name == "lrint" || Name == "llrint")
    return MathFunction::Rint;
  return std::nullopt;
}

Instruction *Graph::placeOf(NodeId Id) const {
  const Node &Found = Nodes[Id];
  if (Found.Is == Op::Slot || !Found.Origin)
    return nullptr;
  auto *In = dyn_cast<Function>(Found.Origin);
  if (auto *Parameter = dyn_cast<Argument>(Found.Origin))
    In = Parameter->getParent();
  return In ? &In->getEntryBlock().front()
            : dyn_cast<Instruction>(Found.Origin);
}

std::optional<double> Graph::constantOf(NodeId Id) const {
  constexpr unsigned LongestChain = 16;
  bool IsSingle = false;
  for (unsigned Step = 0; Step < LongestChain; ++Step) {
    const Node &Found = Nodes[Id];
    IsSingle |= Found.Ty->isFloatTy();
    if (Found.Inputs.empty() && Found.Given.isPoint())
      return IsSingle ? static_cast<float>(Found.Given.lo()) : Found.Given.lo();
    if (!isMove(Found.Is) || Found.Inputs.size() != 1 || !Found.Given.isEmpty())
      break;
    Id = Found.Inputs.front().From;
  }
  return std::nullopt;
}

void findUsers(Graph &Flow) {
  Flow.Users.assign(Flow.size(), {});
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    for (unsigned Index = 0; Index < Flow[Id].Inputs.size(); ++Index)
      Flow.Users[Flow[Id].Inputs[Index].From].push_back({Id, Index});
}

Graph buildGraph(const Subject &From) {
  Graph Flow = GraphBuilder(From).build();
  Flow.May = From.May;
  addConditions(Flow, From);
  std::vector<View> Views = findViews(Flow, From);
  // Annotations speak of whole variables.
  addAssumptions(Flow, From);
  addTableSteps(Flow, From);
  addViews(Flow, std::move(Views));
  addTerms(Flow);
  if (auto Cut = std::make_shared<Graph>(Flow); cutAtAssumptions(*Cut)) {
    schedule(*Cut, From);
    countIterations(*Cut, From);
    Flow.Cut = Cut;
  }
  schedule(Flow, From);
  countIterations(Flow, From);
  findRegions(Flow, From);
  return Flow;
}

} // namespace taffo
