#include "Harness.h"

#include "board/Profile.h"
#include "recipes/Real.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/TargetSelect.h"

#include <cmath>
#include <iomanip>

using namespace llvm;

namespace taffo::test {
namespace {

using recipes::ScaledBias;
using recipes::ScaledBits;

orc::LLJIT &compiler() {
  static const std::unique_ptr<orc::LLJIT> Shared = [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    auto Machine = cantFail(orc::JITTargetMachineBuilder::detectHost());
    Machine.setCodeGenOptLevel(CodeGenOptLevel::None);
    return cantFail(
        orc::LLJITBuilder().setJITTargetMachineBuilder(Machine).create());
  }();
  return *Shared;
}

Number loadNumber(IRBuilder<> &B, Value *Base, unsigned Index, Operand X) {
  auto Slot = [&](unsigned Offset, Type *As) {
    return B.CreateLoad(
        As, B.CreateConstGEP1_32(B.getInt64Ty(), Base, 2 * Index + Offset));
  };
  Type *As = !X.Form.isIeee()    ? B.getIntNTy(X.Form.Bits)
             : X.Form.Bits == 64 ? B.getDoubleTy()
                                 : B.getFloatTy();
  return {X.Form, Slot(0, As),
          X.Form.isScaled() ? Slot(1, B.getInt32Ty()) : nullptr, X.Range};
}

void storeNumber(IRBuilder<> &B, Value *Base, const Number &X) {
  Value *Bits = B.CreateBitCast(
      X.Bits, B.getIntNTy(X.Bits->getType()->getScalarSizeInBits()));
  B.CreateStore(B.CreateSExt(Bits, B.getInt64Ty()), Base);
  if (X.Exponent)
    B.CreateStore(B.CreateSExt(X.Exponent, B.getInt64Ty()),
                  B.CreateConstGEP1_32(B.getInt64Ty(), Base, 1));
}

bool isWellFormed(Raw X) {
  if (X.Bits == 0)
    return X.Exponent == 0;
  return std::abs(X.Bits) >> (ScaledBits - 1) == 1 && X.Exponent >= 1 &&
         X.Exponent <= recipes::MaxScaledExponent;
}

} // namespace

Exact decode(Raw X, Format Form) {
  if (Form.isIeee())
    return Form.Bits == 64 ? std::bit_cast<double>(X.Bits)
                           : std::bit_cast<float>(static_cast<int32_t>(X.Bits));
  return std::ldexp(static_cast<Exact>(X.Bits),
                    Form.isFixed() ? -Form.Fraction
                                   : static_cast<int>(X.Exponent) - ScaledBias);
}

Raw encode(Exact X, Format Form) {
  if (Form.isIeee())
    return {Form.Bits == 64 ? std::bit_cast<int64_t>(static_cast<double>(X))
                            : std::bit_cast<int32_t>(static_cast<float>(X))};
  if (Form.isFixed())
    return {static_cast<int64_t>(std::ldexp(X, Form.Fraction))};
  int Power = 0;
  Exact Mantissa = std::ldexp(std::frexp(X, &Power), ScaledBits);
  return {static_cast<int64_t>(Mantissa),
          X == 0 ? 0 : Power - ScaledBits + ScaledBias};
}

bool hasRoom(Operand To, const Price &Bound) {
  return To.Form.isScaled() ||
         To.Form.span().contains(To.Range.widenedBy(
             Bound.AbsoluteError + Bound.RelativeError * To.Range.magnitude()));
}

std::string describe(Operand X) { return X.Form.str() + " " + X.Range.str(); }

Board boardNamed(const std::string &Name, std::vector<std::string> Settings) {
  Board Result = cantFail(loadBoard(TAFFO_BOARD_DIR, Name, Settings));
  for (const std::string &Setting : Settings)
    Result.Name += " " + Setting;
  return Result;
}

std::vector<Board> testedBoards() {
  return {boardNamed("cv32e40p"),
          boardNamed("cortex-m0plus"),
          boardNamed("cortex-m3"),
          boardNamed("host"),
          boardNamed("cv32e40p", {"lutEntries=off", "fpu=hard"}),
          boardNamed("cortex-m0plus", {"lutEntries=16"})};
}

struct Kernel::Code {
  orc::ResourceTrackerSP Tracker;
};

Kernel::Kernel(const Board &Profile, std::vector<Operand> Operands,
               const Body &Emit)
    : Compiled(std::make_unique<Code>()), Inputs(std::move(Operands)) {
  auto Context = std::make_unique<LLVMContext>();
  auto Unit = std::make_unique<Module>("test", *Context);
  Unit->setDataLayout(compiler().getDataLayout());
  IRBuilder<> B(*Context);
  std::string Name =
      "kernel" + std::to_string(reinterpret_cast<uintptr_t>(this));
  Function *F = Function::Create(
      FunctionType::get(B.getVoidTy(), {B.getPtrTy(), B.getPtrTy()}, false),
      GlobalValue::ExternalLinkage, Name, *Unit);
  B.SetInsertPoint(BasicBlock::Create(*Context, "", F));
  std::vector<Number> Numbers;
  for (auto [Index, Input] : enumerate(Inputs))
    Numbers.push_back(loadNumber(B, F->getArg(0), Index, Input));
  Arithmetic Math(B, Profile.Main, Profile);
  Number Out = Emit(Math, B, Numbers);
  Result = {Out.Form, Out.Range};
  storeNumber(B, F->getArg(1), Out);
  B.CreateRetVoid();
  EXPECT_FALSE(verifyModule(*Unit, &errs()));

  Compiled->Tracker = compiler().getMainJITDylib().createResourceTracker();
  cantFail(compiler().addIRModule(Compiled->Tracker,
                                  {std::move(Unit), std::move(Context)}));
  Entry = cantFail(compiler().lookup(Name)).toPtr<decltype(Entry)>();
}

Kernel::~Kernel() { cantFail(Compiled->Tracker->remove()); }

Raw Kernel::run(ArrayRef<Raw> Arguments) const {
  Raw Out;
  Entry(Arguments.data(), &Out);
  return Out;
}

Exact Kernel::operator()(std::initializer_list<Exact> Arguments) const {
  std::vector<Raw> Encoded;
  for (auto [X, Input] : zip(Arguments, Inputs))
    Encoded.push_back(encode(X, Input.Form));
  return decode(run(Encoded), Result.Form);
}

testing::AssertionResult Kernel::agrees(ArrayRef<Raw> Arguments, Exact Expected,
                                        const Price &Bound) const {
  Raw Out = run(Arguments);
  Exact Value = decode(Out, Result.Form);
  // The reference is rounded too, and nothing is owed below a double.
  Exact Allowed = Bound.AbsoluteError + 0x1p-1074L +
                  (Bound.RelativeError + 0x1p-62L) * std::abs(Expected);
  const char *Problem =
      Result.Form.isScaled() && !isWellFormed(Out)         ? "malformed"
      : !(std::abs(Value - Expected) <= Allowed)           ? "inaccurate"
      : !Result.Range.contains(static_cast<double>(Value)) ? "out of its range"
                                                           : nullptr;
  if (!Problem)
    return testing::AssertionSuccess();
  std::ostringstream Text;
  Text << std::setprecision(12) << Problem << ": " << Value << " for "
       << Expected << ", allowing " << Allowed << ", in " << describe(Result);
  for (auto [X, Input] : zip(Arguments, Inputs))
    Text << ", from " << decode(X, Input.Form) << " in " << describe(Input);
  return testing::AssertionFailure() << Text.str();
}

int Draw::between(int Lo, int Hi) {
  return Lo + static_cast<int>(Engine() % (Hi - Lo + 1));
}

double Draw::uniform() {
  return std::ldexp(static_cast<double>(Engine() >> 11), -53);
}

Rounding Draw::rounding() {
  return between(0, 1) ? Rounding::Down : Rounding::Nearest;
}

Interval Draw::range() {
  int Reach = between(0, 4) == 0 ? 70 : 6;
  double Size = between(0, 3) == 0 ? 1 : 1 + uniform();
  Size = std::ldexp(Size, between(-Reach, Reach));
  double Lo = std::array{-Size,
                         -Size,
                         0.0,
                         -Size * uniform(),
                         Size * uniform(),
                         std::ldexp(Size, -between(1, 20)),
                         Size}[between(0, 6)];
  Interval Result = Interval::between(Lo, Size);
  return between(0, 3) == 0 ? -Result : Result;
}

Format Draw::formatFor(Interval Range) {
  int Kind = between(0, 5);
  if (Kind == 0 || !Range.isFinite())
    return Format::scaled();
  Format Result =
      Format::fit(Range.widenedBy(Range.magnitude() / 256), Kind == 1 ? 64 : 32)
          .value_or(Format::scaled());
  Result.Fraction -=
      std::array{0,
                 0,
                 0,
                 1,
                 2,
                 between(0, 8),
                 between(0, static_cast<int>(Result.Bits) - 8)}[between(0, 6)];
  return Result;
}

Operand Draw::operand() {
  Interval Range = range();
  Format Form = formatFor(Range);
  auto OnGrid = [&](double X) {
    return static_cast<double>(decode(encode(X, Form), Form));
  };
  return {Form, Interval::between(OnGrid(Range.lo()), OnGrid(Range.hi()))};
}

Raw Draw::value(Operand X) {
  Exact Lo = std::max(X.Range.lo(), -0x1p1000);
  Exact Hi = std::min(X.Range.hi(), 0x1p1000);
  for (;;) {
    Exact Value =
        Lo + (Hi - Lo) * std::ldexp(static_cast<Exact>(Engine()), -64);
    int Kind = between(0, 15);
    if (Kind < 3)
      Value = std::array{Lo, Hi, 0.0L}[Kind];
    else if (Kind < 7)
      Value = std::ldexp(Value, -between(0, X.Range.isFinite() ? 40 : 1100));
    // Short numbers make ties and exact results.
    if (int Power = 0; between(0, 5) == 0) {
      int Bits = between(1, 8);
      Value = std::round(std::ldexp(std::frexp(Value, &Power), Bits));
      Value = std::ldexp(Value, Power - Bits);
    }
    if (Value < Lo || Value > Hi)
      continue;
    Raw Result = encode(Value, X.Form);
    if (Exact Held = decode(Result, X.Form); Held >= Lo && Held <= Hi)
      return Result;
  }
}

Raw Draw::garbage() {
  return {static_cast<int64_t>(Engine()), static_cast<int64_t>(Engine())};
}

void forEachCase(const std::function<void(const Board &, Draw &)> &Check,
                 int Cases) {
  if (std::optional<std::string> Asked =
          sys::Process::GetEnv("TAFFO_TEST_CASES"))
    Cases = std::stoi(*Asked);
  unsigned Seed = 0;
  for (const Board &Profile : testedBoards())
    for (int Case = 0; Case < Cases; ++Case) {
      SCOPED_TRACE(Profile.Name + ", seed " + std::to_string(++Seed));
      Draw Random(Seed);
      Check(Profile, Random);
    }
}

} // namespace taffo::test
