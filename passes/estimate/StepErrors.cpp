// The roundings of converted steps are read off the recipes that are emitted.
// Those of float are IEEE's, and libm is trusted to a few units in the last
// place.

#include "estimate/StepErrors.h"

#include "numeric/Slope.h"
#include "program/Catalogue.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

#include <charconv>

using namespace llvm;

namespace taffo {
namespace {

constexpr double LibraryUlps = 4;
constexpr double FoldedUlps = 2;
constexpr double MantissaShare = 0x1p-28;
/// Ranges this wide only say that a value is finite.
constexpr double WidestRange = 0x1p60;

Loss ieeeRounding(const Type *Ty, double Ulps = 0.5) {
  return Ty->isFloatTy() ? Loss{0x1p-149, 0, Ulps * 0x1p-23}
                         : Loss{0x1p-1074, 0, Ulps * 0x1p-52};
}

bool hasBits(double X, int Bits) {
  int Exponent = 0;
  double Mantissa = std::ldexp(std::frexp(X, &Exponent), Bits);
  return Mantissa == std::trunc(Mantissa);
}

bool isShortDecimal(double X, bool IsFloat) {
  std::array<char, 32> Text{};
  char *First = Text.data(), *Last = First + Text.size();
  constexpr auto Style = std::chars_format::scientific;
  Last = IsFloat ? std::to_chars(First, Last, static_cast<float>(X), Style).ptr
                 : std::to_chars(First, Last, X, Style).ptr;
  return std::find(First, Last, 'e') - First <= (IsFloat ? 6 : 13);
}

/// How far a constant may be from what the source means. Unless it reads as a
/// short decimal it may have been folded from several, and where they cancel,
/// as in 1 - 0.999f, its last bits are zeros that say nothing.
double literalError(double X, const Type *Ty, const Literals &Written) {
  X = std::abs(X);
  bool IsFolded = !Written.contains(X);
  if (double Share = Written.cancelledShare();
      Share > 0 && (IsFolded || X == 0))
    return std::isinf(Share) ? Infinity : X * std::max(Share, 0x1p-22);
  // A double of so few bits and so many digits has been a float.
  if ((hasBits(X, 24) && !isShortDecimal(X, false)) ||
      (IsFolded && Written.widensFloats()))
    Ty = Type::getFloatTy(Ty->getContext());
  bool IsFloat = Ty->isFloatTy();
  if (!std::isfinite(X) || (X == std::trunc(X) && X <= 0x1p24) || hasBits(X, 1))
    return 0;
  int Bits = 2;
  while (!hasBits(X, Bits))
    ++Bits;
  double LastBit = std::ldexp(2.0, std::ilogb(X) - Bits);
  if (Bits <= (IsFloat ? 13 : 32) - (IsFolded ? 4 : 0) &&
      LastBit >= (IsFloat ? 0x1p-16 : 0x1p-40))
    return 0;
  if (!IsFolded && isShortDecimal(X, IsFloat))
    return ieeeRounding(Ty).at(X);
  return std::max(ieeeRounding(Ty, FoldedUlps).at(X),
                  std::min(LastBit, ieeeRounding(Ty).at(1)));
}

double distanceTo(Format Form, double X) {
  if (Form.isFixed())
    return std::abs(std::remainder(X, Form.step()));
  return Form.isIeee() || hasBits(X, 24) ? 0 : std::abs(X) * MantissaShare;
}

Format sizedAs(Format Form, const Type *Ty) {
  if (Form.isIeee())
    Form.Bits = Ty->getPrimitiveSizeInBits();
  return Form.inRegister();
}

Loss lossOf(Price Cost) { return {Cost.AbsoluteError, Cost.RelativeError}; }

/// Whether \p Origin is data from outside, and no arithmetic that is hidden.
bool isInput(const Value *Origin) {
  if (const auto *Member = dyn_cast_or_null<ExtractValueInst>(Origin))
    return isa<CallBase, Argument>(Member->getAggregateOperand());
  if (const auto *Site = dyn_cast_or_null<CallBase>(Origin))
    return mathNameOf(*Site).empty() && !Site->getIntrinsicID();
  return !isa_and_nonnull<Instruction>(Origin) ||
         isa<LoadInst, VAArgInst>(Origin);
}

bool isGuessed(const Node &Each) {
  return Each.Assumed && Each.Assumed->Of->Origin->Is == Seed::Guess;
}

/// The regions that may fall back although every annotation is true.
std::vector<bool> findRegionsInDoubt(const Graph &Flow, const Plan &Chosen) {
  std::vector<bool> InDoubt(Flow.Regions.size()), Escapes(Flow.size());
  std::vector<SmallVector<NodeId>> Members(Flow.Regions.size());
  SmallVector<NodeId> Work;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    Members[Flow[Id].InRegion].push_back(Id);
  auto Doubt = [&](RegionId Region) {
    if (!Chosen.FallsBack[Region] || InDoubt[Region])
      return;
    InDoubt[Region] = true;
    append_range(Work, Members[Region]);
  };
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    if (Flow[Id].Is == Op::Slot && Chosen[Id].InitialBits > 0)
      Work.push_back(Id);
    if (Chosen[Id].Guarded.count() == 0 &&
        !(isGuessed(Flow[Id]) && Chosen.checks(Id)))
      continue;
    Doubt(Flow[Id].InRegion);
    for (const Input &In : Flow[Id].Inputs)
      Doubt(In.InRegion);
  }
  while (!Work.empty()) {
    NodeId Id = Work.pop_back_val();
    if (Escapes[Id] || !Chosen[Id].Guarded.MayEscape)
      continue;
    Escapes[Id] = true;
    Doubt(Flow[Id].InRegion);
    for (Graph::User Use : Flow.Users[Id]) {
      Doubt(Flow[Use.Of].Inputs[Use.Index].InRegion);
      Work.push_back(Use.Of);
    }
  }
  return InDoubt;
}

Loss larger(Loss A, Loss B) {
  return {std::max(A.Absolute, B.Absolute), std::max(A.Relative, B.Relative),
          std::max(A.OfBinade, B.OfBinade)};
}

/// What a float loses when it returns to \p Form.
Loss returnLoss(Format Form) {
  return Form.isFixed() ? Loss{Form.step() / 2} : Loss{0, MantissaShare};
}

} // namespace

double Loss::at(double Size) const {
  double Binade = Size == 0 || std::isinf(Size)
                      ? Size
                      : std::ldexp(1.0, std::ilogb(Size * (1 + 0x1p-22)));
  return Absolute + scaledBy(Relative, Size) + scaledBy(OfBinade, Binade);
}

Interval Loss::around(Interval Range) const {
  if (!Range.hasNumbers())
    return Range;
  double Lo = Range.lo() - at(std::abs(Range.lo()));
  double Hi = Range.hi() + at(std::abs(Range.hi()));
  return Interval::between(Lo, Hi).join(Range);
}

StepErrors::StepErrors(const Graph &Flow, const Subject &From,
                       const Plan &Chosen, const Board &Profile)
    : Flow(Flow), Chosen(Chosen), Written(From.Whole.literals()),
      Saturates(Profile.Overflow == OverflowMode::Saturate), Own(Flow.size()),
      Entries(Flow.size()) {
  StepPrices Prices(Flow, From.Whole, Profile);
  findRanges();
  for (const Component &Each : reverse(Flow.Components))
    if (!Each.IsCycle)
      narrowOperandsOf(Each.Members.front());
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    const Node &Each = Flow[Id];
    for (unsigned Index = 0; Index < Each.Inputs.size(); ++Index)
      Entries[Id].push_back(entryLoss(Id, Index, Prices.coreOf(Id)));
    if (Each.Is == Op::Slot)
      Own[Id] = initialLoss(Id, From.Memory.slot(Each.InSlot));
    else if (givesReal(Each.Is) && !Values[Id].isEmpty())
      Own[Id] =
          Chosen[Id].isConverted() ? integerLoss(Id, Prices) : floatLoss(Id);
  }
  addFallbacks();
}

/// A region that falls back makes the float copy's errors, and those of the way
/// there and back.
void StepErrors::addFallbacks() {
  std::vector<bool> InDoubt = findRegionsInDoubt(Flow, Chosen);
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    const Node &Each = Flow[Id];
    if (InDoubt[Each.InRegion] && Chosen[Id].isConverted() &&
        givesReal(Each.Is) && !Values[Id].isEmpty())
      Own[Id] = larger(Own[Id], floatLoss(Id));
    for (auto [Index, In] : enumerate(Each.Inputs)) {
      const Node &Source = Flow[In.From];
      if (!Chosen[In.From].isConverted() || Flow.constantOf(In.From))
        continue;
      Loss &Entry = Entries[Id][Index];
      bool Crosses = Source.InRegion != In.InRegion;
      if (InDoubt[In.InRegion] && (Crosses || Source.Is == Op::Load))
        Entry = larger(Entry, ieeeRounding(Source.Ty, 0.51));
      if (InDoubt[Source.InRegion] && Crosses)
        Entry.Absolute += returnLoss(Chosen[In.From].Form).Absolute;
      if (InDoubt[In.InRegion] && Chosen[Id].isConverted() &&
          (Each.Is == Op::Store || Each.InRegion != In.InRegion))
        Entry = larger(Entry, returnLoss(Chosen[Id].Form));
    }
  }
}

double StepErrors::stated(NodeId Id) const {
  const Node &Each = Flow[Id];
  double Error = 0;
  // An assignment that is fed back is no input.
  if (Each.Is == Op::Slot || !Flow.Components[Each.InComponent].IsCycle)
    for (const Part *Of : Each.Parts)
      Error = std::max(Error, Of->Says.Error);
  return Error;
}

/// The exact program has the true inputs, which error(...) sets apart from the
/// given ones. It is solved on a copy of the graph with those differences.
void StepErrors::findRanges() {
  Graph True = Flow;
  True.May.Guess = false;
  std::vector<Component> Differences;
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    Node &Each = True.Nodes[Id];
    // Where a guess fails the program goes on, and the bound must still hold.
    if (isGuessed(Each)) {
      Each.Assumed.reset();
      True.Cut = nullptr;
    }
    for (Input &In : Each.Inputs)
      In.Window = Interval::unknown();
    if (Each.Assumed)
      Each.Assumed->Declared =
          Each.Assumed->Declared.widenedBy(Each.Assumed->Of->Says.Error);
    if (any_of(Each.Through, [&](Term Via) { return stated(Via.Of) > 0; }))
      Each.Terms.clear();
    if (Each.Is == Op::Constant && Each.Given.isPoint())
      if (double Error = literalError(Each.Given.lo(), Each.Ty, Written);
          Error > Each.Given.magnitude() * 0x1p-21)
        Each.Given = Each.Given.widenedBy(Error);
    if (stated(Id) == 0)
      continue;
    if (Each.Is == Op::Slot) {
      Each.Given = Chosen.Proven.of(Id).widenedBy(stated(Id));
      continue;
    }
    Node Difference{Op::Constant, nullptr, Each.Ty};
    Difference.Given = Interval::point(0).widenedBy(stated(Id));
    Difference.InComponent = Flow.Components.size();
    Each.Is = Op::Add;
    Each.Inputs.push_back({True.size()});
    Differences.push_back({{True.size()}});
    True.Nodes.push_back(std::move(Difference));
  }
  True.Components.insert(True.Components.begin(), Differences.begin(),
                         Differences.end());

  Ranges Exact(True);
  Arriving.resize(Flow.size());
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    Values.push_back(Exact.of(Id).join(Chosen.Proven.of(Id)));
    for (const Input &In : Flow[Id].Inputs)
      Arriving[Id].push_back(Exact.at(In).join(Chosen.Proven.at(In)));
  }
}

/// An annotation also bounds the arithmetic that leads only to it, as in
/// x = atof(text) / 100.
void StepErrors::narrowOperandsOf(NodeId Id) {
  const Node &Each = Flow[Id];
  bool IsAssumed = Each.Assumed && Each.Is != Op::Load && !isGuessed(Each);
  const Step &Planned = Chosen[Id];
  // Rounding an operand on its way in could hide any part of it.
  bool RoundsOperands =
      Planned.isConverted() &&
      any_of(zip(Each.Inputs, Planned.Operands), [&](auto Pair) {
        auto [In, Form] = Pair;
        return Form.isFixed() && !Chosen.Proven.at(In).isPoint() &&
               Form != Chosen[In.From].Form.inRegister();
      });
  if (!Values[Id].isFinite() ||
      (!IsAssumed && (RoundsOperands || !isFormula(Id))))
    return;
  Interval Result = Values[Id].widenedBy(
      Values[Id].magnitude() * std::max(0x1p-12, 2 * Planned.Share) +
      Planned.Wanted.Absolute +
      (Planned.Form.isFixed() ? 8 * Planned.Form.step() : 0));
  for (auto [Index, In] : enumerate(Each.Inputs)) {
    Interval Other = Arriving[Id][Each.Inputs.size() - 1 - Index];
    Interval Limit = Interval::unknown();
    if (isMove(Each.Is))
      Limit = Result;
    else if (Each.Is == Op::Add)
      Limit = Result - Other;
    else if (Each.Is == Op::Subtract)
      Limit = Index == 0 ? Result + Other : Other - Result;
    else if (Each.Is == Op::Multiply)
      Limit = Result / Other;
    else if (Each.Is == Op::Divide && Index == 0)
      Limit = Result * Other;
    if (!Limit.isFinite() || !Limit.meet(Arriving[Id][Index]).hasNumbers())
      continue;
    Arriving[Id][Index] = Arriving[Id][Index].meet(Limit);
    if (Flow.Users[In.From].size() == 1 && Flow[In.From].Parts.empty())
      Values[In.From] = Values[In.From].meet(Limit);
  }
}

double StepErrors::widthOf(NodeId Id) const {
  Interval Range = Values[Id];
  if (!Range.isFinite() || Range.magnitude() > WidestRange)
    return Infinity;
  // The ranges take most constants as they were compiled.
  return Range.isEmpty()
             ? 0
             : Range.hi() - Range.lo() + Range.magnitude() * 0x1p-20;
}

Loss StepErrors::entryLoss(NodeId Id, unsigned Index,
                           const Core &Processor) const {
  const Input &In = Flow[Id].Inputs[Index];
  const Step &User = Chosen[Id], &Source = Chosen[In.From];
  Type *Ty = Flow[In.From].Ty;
  Interval Range = Chosen.Proven.at(In);
  if (Range.isEmpty() || User.IsExact || Flow[Id].Is == Op::FromInteger)
    return {};
  if (!User.isConverted()) {
    // A 64-bit number is cut to 32 bits before it is rounded to a float.
    bool Fits =
        !Source.isConverted() ||
        (Source.Form.isFixed() && Range.magnitude() / Source.Form.step() <=
                                      (Ty->isFloatTy() ? 0x1p24 : 0x1p53));
    return Fits ? Loss() : ieeeRounding(Ty, 0.51);
  }

  Format To = User.Operands[Index];
  if (Range.isPoint()) {
    double Used = User.thresholdAt(Index).value_or(Range.lo());
    return {std::abs(Used - Range.lo()) + distanceTo(To, Used)};
  }
  if (Source.Form.inRegister() == To)
    return {};
  return lossOf(priceConvert(
      Processor, {sizedAs(Source.Form, Ty), usableRange(Arriving[Id][Index])},
      To, isMove(Flow[Id].Is) ? User.Mode : Rounding::Nearest));
}

Loss StepErrors::initialLoss(NodeId Id, const Slot &Place) const {
  double Error = 0;
  for (auto [Offset, Initial] : Place.Initial) {
    double X = cast<ConstantFP>(Initial)->getValueAPF().convertToDouble();
    Error = std::max(Error, literalError(X, Flow[Id].Ty, Written) +
                                distanceTo(Chosen[Id].Form, X));
  }
  return {Error};
}

Loss StepErrors::floatLoss(NodeId Id) const {
  const Node &Each = Flow[Id];
  const auto *Flags = dyn_cast_or_null<FPMathOperator>(Each.Origin);
  bool Computes =
      (Each.Is >= Op::Add && Each.Is <= Op::Divide) || Each.Is == Op::Math;
  // The optimiser may yet turn it into other arithmetic.
  if (Computes && Flags &&
      (Flags->hasAllowReassoc() || Flags->hasAllowReciprocal() ||
       Flags->hasApproxFunc()))
    return {Infinity};
  switch (Each.Is) {
  case Op::Constant:
    return {literalError(Each.Given.magnitude(), Each.Ty, Written)};
  case Op::Unknown:
    return {isInput(Each.Origin) ? 0 : Infinity};
  case Op::FromInteger:
    return Values[Id].magnitude() <= (Each.Ty->isFloatTy() ? 0x1p24 : 0x1p53)
               ? Loss()
               : ieeeRounding(Each.Ty);
  case Op::Cast:
    return isa<FPTruncInst>(Each.Origin) ? ieeeRounding(Each.Ty) : Loss();
  case Op::Multiply:
  case Op::Divide:
    for (Interval Scale : drop_begin(Arriving[Id], Each.Is == Op::Divide))
      if (Scale.isPoint() && hasBits(Scale.lo(), 1))
        return {ieeeRounding(Each.Ty).Absolute};
    return ieeeRounding(Each.Ty);
  case Op::Math:
    if (Each.Function >= MathFunction::Floor)
      return {};
    return ieeeRounding(
        Each.Ty, Each.Function == MathFunction::Sqrt ? 0.5 : LibraryUlps);
  default:
    return Computes ? ieeeRounding(Each.Ty) : Loss();
  }
}

Loss StepErrors::integerLoss(NodeId Id, const StepPrices &Prices) const {
  const Node &Each = Flow[Id];
  const Step &Planned = Chosen[Id];
  Format To = Planned.Form.inRegister();
  Loss Once = To.isFixed() ? Loss{To.step()} : Loss{0, MantissaShare};
  if (Each.Is == Op::Cast && isa<FPTruncInst>(Each.Origin) &&
      Chosen.Proven.at(Each.Inputs.front()).isPoint())
    return ieeeRounding(Each.Ty);
  if (Planned.IsExact || isMove(Each.Is))
    return {};
  if (Each.Is == Op::FromInteger)
    return To.isScaled() && Values[Id].magnitude() <= 0x1p28 ? Loss() : Once;
  if (Each.Is >= Op::Negate && Each.Is <= Op::Maximum)
    return all_of(Planned.Operands, [&](Format Form) { return Form == To; })
               ? Loss()
               : Once;

  std::optional<Price> Cost = Prices.price(Id, Planned, Chosen.Proven);
  if (!Cost)
    return {Infinity};
  // An operand that was rounded on the way in has a wider range than was
  // priced, for which another product within the tolerance may be cheaper.
  if (Each.Is == Op::Multiply)
    for (auto [In, Form] : zip(Each.Inputs, Planned.Operands))
      if (Form != Chosen[In.From].Form.inRegister() &&
          !Chosen.Proven.at(In).isPoint())
        Cost->AbsoluteError =
            std::max(Cost->AbsoluteError, Planned.Wanted.Absolute);
  return lossOf(*Cost);
}

bool StepErrors::mayClamp(NodeId Id) const {
  const std::optional<Assumption> &Assumed = Flow[Id].Assumed;
  return Chosen.Proven.isClamped(Id) ||
         (Chosen.checks(Id) &&
          (Saturates || !Assumed ||
           keptBounds(*Assumed) != checkedBounds(*Assumed)));
}

bool StepErrors::isFormula(NodeId Id) const {
  Op Is = Flow[Id].Is;
  return (Is >= Op::Add && Is <= Op::Absolute) || Is == Op::Math ||
         ((Is == Op::Cast || Is == Op::Mark) && !Flow[Id].IsHead);
}

StepErrors::Operands StepErrors::entered(NodeId Id,
                                         const Operands &Given) const {
  Operands Result;
  for (auto [Range, Entry] : zip(Given, Entries[Id])) {
    Interval Wider = Entry.around(Range);
    // No change of format changes a sign.
    Result.push_back(Wider.meet(Interval::between(
        Range.lo() >= 0 ? 0 : -Infinity, Range.hi() <= 0 ? 0 : Infinity)));
  }
  return Result;
}

Interval StepErrors::apply(NodeId Id, const Operands &Given) const {
  const Node &Each = Flow[Id];
  Operands In = entered(Id, Given);
  Interval Result = In.front();
  if (isSum(Each.Is))
    Result = Each.Is == Op::Add ? In[0] + In[1] : In[0] - In[1];
  else if (Each.Is == Op::Multiply)
    Result = Each.Inputs[0].From == Each.Inputs[1].From ? In[0].squared()
                                                        : In[0] * In[1];
  else if (Each.Is == Op::Divide)
    Result = In[0] / In[1];
  else if (Each.Is == Op::Negate)
    Result = -In[0];
  else if (Each.Is == Op::Absolute)
    Result = In[0].absolute();
  else if (Each.Is == Op::Math)
    Result = rangeOf(Each.Function, {In.data(), In.size()});
  Result = Own[Id].around(Result).widenedBy(stated(Id)).meet(Values[Id]);
  // A check, or a function's domain, may have moved it back into its range.
  return Result.hasNumbers() ? Result : Values[Id];
}

Interval StepErrors::slopes(NodeId Id, unsigned Index,
                            const Operands &Given) const {
  const Node &Each = Flow[Id];
  Operands In = entered(Id, Given);
  Interval Result = Interval::point(1);
  if (Each.Is == Op::Negate || (Each.Is == Op::Subtract && Index == 1))
    Result = -Result;
  else if (Each.Is == Op::Multiply)
    Result = In[1 - Index];
  else if (Each.Is == Op::Divide)
    Result = Index == 0 ? Result / In[1] : -In[0] / In[1].squared();
  else if (Each.Is == Op::Absolute)
    Result = Interval::between(In[0].lo() < 0 ? -1 : 1, In[0].hi() > 0 ? 1 : -1)
                 .join(In[0].isPoint() ? Result : Interval::empty());
  else if (Each.Is == Op::Math)
    Result = slopesOf(Each.Function, {In.data(), In.size()}, Index);
  // A check may clamp, which only ever shortens an error.
  if (mayClamp(Id))
    Result = Result.join(Interval::point(0));
  return Result.withNaN(false);
}

double StepErrors::added(NodeId Id, const Operands &Given) const {
  double Error = Own[Id].at(apply(Id, Given).magnitude()) + stated(Id);
  for (unsigned Index = 0; Index < Given.size(); ++Index)
    if (double Entry = onEntry(Id, Index, Given[Index]); Entry > 0)
      Error += scaledBy(Entry, slopes(Id, Index, Given).magnitude());
  return Error;
}

} // namespace taffo
