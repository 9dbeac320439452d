#include "estimate/Steps.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace taffo {
namespace {

/// Of a mantissa with 30 bits, and a little more.
constexpr double ScaledError = 0x1p-28;
constexpr double Leeway = 1.25;

Format sized(Format Form, Type *Ty) {
  if (Form.isIeee())
    Form.Bits = Ty->getPrimitiveSizeInBits();
  return Form.inRegister();
}

int kindOf(Format Form) {
  return Form.isScaled() ? 0 : Form.isIeee() ? -Form.Bits : Form.Bits;
}

/// Its sign and its exponent.
int classOf(double X) {
  return X == 0 ? 0 : (X < 0 ? -1 : 1) * (std::min(std::ilogb(X), 2048) + 2048);
}

} // namespace

Interval usableRange(Interval Range) {
  return Range.hasNumbers() ? Range.withNaN(false) : Interval::point(0);
}

Interval rangeToCover(const Node &Each, const Step &Chosen, Interval Range) {
  if (!Chosen.IsShared)
    return Range;
  // To three significant bits.
  auto RoundUp = [](double X) {
    int Power = 0;
    double Steps = std::ceil(8 * std::frexp(X, &Power));
    return std::ldexp(Steps, Power - 3);
  };
  auto Holds = [](Format Form, Interval Values) {
    return !Form.isFixed() || Form.span().contains(Values);
  };
  Interval Wider =
      Interval::between(-RoundUp(-Range.lo()), RoundUp(Range.hi()));
  Interval Results = rangeOf(Each.Function, {&Wider, 1});
  // Beside a pole, a wider range would cost accuracy.
  return Results.isFinite() && Holds(Chosen.Operands.front(), Wider) &&
                 Holds(Chosen.Form, Results) &&
                 Results.magnitude() <=
                     1.25 * rangeOf(Each.Function, {&Range, 1}).magnitude()
             ? Wider
             : Range;
}

const Core &StepPrices::coreOf(NodeId Id) const {
  const Instruction *Place = Flow.placeOf(Id);
  return Whole.coreOf(Place ? *Place->getModule() : *Whole.modules().back());
}

double StepPrices::floatCycles(NodeId Id) const {
  const Node &Each = Flow[Id];
  const Costs &Cycles = coreOf(Id).Cycles;
  const FloatCosts &Own = Each.Ty->isFloatTy() ? Cycles.Float : Cycles.Double;
  switch (Each.Is) {
  case Op::Add:
  case Op::Subtract:
    return Own.Add;
  case Op::Multiply:
    return Own.Multiply;
  case Op::Divide: {
    // LLVM multiplies by the reciprocal of a power of two.
    std::optional<double> Divisor = Flow.constantOf(Each.Inputs[1].From);
    return Divisor && APFloat(*Divisor).getExactInverse(nullptr) ? Own.Multiply
                                                                 : Own.Divide;
  }
  case Op::Negate:
  case Op::Absolute:
    return Cycles.Alu;
  case Op::Minimum:
  case Op::Maximum:
  case Op::Compare:
    return Own.Compare;
  case Op::FromInteger:
  case Op::ToInteger:
    return Own.Convert;
  case Op::Cast:
    return isa<FreezeInst>(Each.Origin) ? 0 : Cycles.Double.Convert;
  case Op::Math:
    if (Each.Function == MathFunction::Copysign)
      return 3 * Cycles.Alu;
    if (Each.Function == MathFunction::Sqrt)
      return Own.Sqrt;
    return Each.Function >= MathFunction::Floor &&
                   Each.Function <= MathFunction::Rint
               ? Own.Convert
               : Own.Math;
  default:
    return 0;
  }
}

std::optional<Price> StepPrices::price(NodeId Id, const Step &Chosen,
                                       const Ranges &Proven) const {
  const Node &Each = Flow[Id];
  const Core &Processor = coreOf(Id);
  double Alu = Processor.Cycles.Alu;
  if (isMove(Each.Is) || Each.Is == Op::Constant)
    return Price();
  SmallVector<Operand, 2> In;
  for (auto [Source, Form] : zip(Each.Inputs, Chosen.Operands))
    In.push_back({Form, usableRange(Proven.at(Source))});
  Operand Out{Chosen.Form.inRegister(), usableRange(Proven.of(Id))};

  switch (Each.Is) {
  case Op::Add:
    return priceAdd(Processor, In[0], In[1], Out, Chosen.Mode);
  case Op::Subtract:
    return priceSubtract(Processor, In[0], In[1], Out, Chosen.Mode);
  case Op::Multiply:
    if (Proven.isChecked(Id))
      return priceCheckedProduct(Processor, In[0], In[1], Out);
    return priceMultiply(Processor, In[0], In[1], Out, Chosen.Mode,
                         Chosen.Wanted.Absolute);
  case Op::Divide:
    return priceDivide(Processor, In[0], In[1], Out, Chosen.Share, Chosen.Mode);
  case Op::Math:
    In[0].Range = rangeToCover(Each, Chosen, In[0].Range);
    return priceCall(Processor, Profile, Each.Function, {In.data(), In.size()},
                     Out, Chosen.Wanted);
  case Op::Compare:
    return priceCompare(Processor, In[0], In[1]);
  case Op::FromInteger:
    return Price{Out.Form.isScaled() ? 12 * Alu : Alu};
  case Op::Negate:
    return Price{Alu};
  default:
    return Price{3 * Alu};
  }
}

double StepPrices::guardCycles(NodeId Id, const Step &Chosen) const {
  bool TestsTag = Chosen.Guarded.MayEscape && Flow[Id].Is == Op::Load;
  const Core &Processor = coreOf(Id);
  // Beside an FPU, a branch in a loop also keeps it from being vectorized.
  double Each = isSlow(Processor, Flow[Id].Ty)
                    ? 2.5 * Processor.Cycles.Alu
                    : 4 * Processor.Cycles.Alu + Processor.Cycles.Branch;
  return (Chosen.Guarded.count() + TestsTag) * Each;
}

double StepPrices::conversionCycles(const Instruction &At, Type *Ty,
                                    Operand From, Format To) const {
  if (From.Form.inRegister() == To.inRegister())
    return 0;
  const Core &Processor = Whole.coreOf(*At.getModule());
  From = {sized(From.Form, Ty), usableRange(From.Range)};
  To = sized(To, Ty);
  auto [Known, IsNew] = Conversions.try_emplace(
      {&Processor,
       {kindOf(From.Form), From.Form.Fraction, kindOf(To), To.Fraction},
       {classOf(From.Range.lo()), classOf(From.Range.hi())}});
  if (IsNew)
    Known->second = priceConvert(Processor, From, To, Rounding::Down).Cycles;
  return Known->second;
}

Inexactness StepPrices::inexactness(NodeId Id, ArrayRef<Step> Steps, Price Own,
                                    const Ranges &Proven) const {
  const Node &Each = Flow[Id];
  const Step &Chosen = Steps[Id];
  if (!Chosen.isConverted()) {
    // A converted float is rounded to one before it is extended.
    bool RoundsToFloat =
        Each.Ty->isFloatTy() || any_of(Each.Inputs, [&](const Input &In) {
          return Steps[In.From].isConverted() && Flow[In.From].Ty->isFloatTy();
        });
    return {0, RoundsToFloat ? 0x1p-22 : 0x1p-51};
  }
  double Grid = Chosen.Form.isFixed() ? Chosen.Form.step() : 0;
  if (Chosen.IsExact)
    return {0, 0, Grid, false};
  Inexactness Result{std::max(Own.AbsoluteError, Grid),
                     std::max(Own.RelativeError, Grid == 0 ? ScaledError : 0),
                     Grid, false};
  if (isMove(Each.Is))
    return Result;
  // The recipe is chosen again for the final ranges, and may then use all its
  // tolerance.
  if (Each.Is == Op::Multiply ||
      (Each.Is == Op::Math && !Chosen.Wanted.Relative && Grid != 0))
    Result.Absolute = std::max(Result.Absolute, Chosen.Wanted.Absolute);
  if (Each.Is == Op::Divide)
    Result.Relative = std::max(Result.Relative, Chosen.Share);
  // Or its error may be a little larger, as those ranges are.
  if (Each.Is == Op::Math) {
    Result.Absolute = std::max(Result.Absolute, Leeway * Own.AbsoluteError);
    Result.Relative = std::max(Result.Relative, Leeway * Own.RelativeError);
  }

  // An operand that changes its format on the way in is rounded too.
  for (auto [Index, Form] : enumerate(Chosen.Operands)) {
    const Input &In = Each.Inputs[Index];
    if (Form == Steps[In.From].Form.inRegister())
      continue;
    double Size = Proven.at(In).magnitude();
    double Error = Form.isFixed() ? Form.step() : Size * ScaledError;
    if (Form.isFixed() && Proven.at(In).isPoint() &&
        std::fmod(Size, Error) == 0)
      continue;
    if (Each.Is == Op::Divide || (Each.Is == Op::Multiply &&
                                  (Form.isScaled() || Proven.at(In).isPoint())))
      Result.Relative +=
          Form.isScaled() || Size == 0 ? ScaledError : Error / Size;
    else if (Each.Is == Op::Multiply)
      Result.Absolute += Error * Proven.at(Each.Inputs[1 - Index]).magnitude();
    else if (Each.Is == Op::Math)
      Result.Relative += 0x1p-20;
    else
      Result.Absolute += Error;
  }
  return Result;
}

} // namespace taffo
