#include "recipes/Recipe.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using llvm::APInt;
using llvm::ArrayRef;
using llvm::ConstantRange;

namespace taffo::recipes {
namespace {

/// Without a limit in the profile, 256 segments and the node that ends them.
constexpr unsigned AutomaticTableRows = 257;
constexpr unsigned MostTableRows = 4097;

APInt bitsOf(unsigned Width, int64_t Value) {
  return APInt(64, Value, true).trunc(Width);
}

ConstantRange truth(bool Always, bool Never) {
  return Always || Never ? ConstantRange(APInt(1, Always))
                         : ConstantRange::getFull(1);
}

ConstantRange rangeOfShift(Op Does, const ConstantRange &X,
                           const ConstantRange &By) {
  unsigned Width = X.getBitWidth();
  if (By.getUnsignedMax().uge(Width))
    return ConstantRange::getFull(Width);
  if (Does != Op::Shl)
    return Does == Op::LShr ? X.lshr(By) : X.ashr(By);
  // As a product, it keeps a range that crosses zero.
  return X.multiply(ConstantRange(APInt(Width, 1)).shl(By));
}

ConstantRange rangeOfProduct(const Step &S, const ConstantRange &A,
                             const ConstantRange &B) {
  auto Widen = [](const ConstantRange &X, bool Signed) {
    return Signed ? X.signExtend(64) : X.zeroExtend(64);
  };
  ConstantRange Wide =
      Widen(A, S.Immediate & 1).multiply(Widen(B, S.Immediate & 2));
  if (S.Does == Op::MulWide)
    return Wide;
  ConstantRange Half(APInt(64, 32));
  return (S.Immediate ? Wide.ashr(Half) : Wide.lshr(Half)).truncate(32);
}

ConstantRange rangeOfStep(const Step &S, ArrayRef<ConstantRange> In) {
  const ConstantRange &A = In.front();
  const ConstantRange &B = In.back();
  switch (S.Does) {
  case Op::Add:
    return A.add(B);
  case Op::Sub:
    return A.sub(B);
  case Op::Mul:
    return A.multiply(B);
  case Op::And:
    return A.binaryAnd(B);
  case Op::Or:
    return A.binaryOr(B);
  case Op::Xor:
    return A.binaryXor(B);
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return rangeOfShift(S.Does, A, B);
  case Op::SMin:
    return A.smin(B);
  case Op::SMax:
    return A.smax(B);
  case Op::UMin:
    return A.umin(B);
  case Op::Abs:
    return A.abs();
  case Op::Fold:
    return A.smax(A.binaryNot()).smax(APInt::getZero(S.Width));
  case Op::LeadingZeros:
    return A.ctlz();
  case Op::SExt:
    return A.signExtend(S.Width);
  case Op::ZExt:
    return A.zeroExtend(S.Width);
  case Op::Trunc:
    return A.truncate(S.Width);
  case Op::Equal:
    return truth(A.isSingleElement() && A == B, A.inverse().contains(B));
  case Op::Less:
    return truth(A.getSignedMax().slt(B.getSignedMin()),
                 A.getSignedMin().sge(B.getSignedMax()));
  case Op::Below:
    return truth(A.getUnsignedMax().ult(B.getUnsignedMin()),
                 A.getUnsignedMin().uge(B.getUnsignedMax()));
  case Op::Select:
    return In[1].unionWith(B);
  default:
    return rangeOfProduct(S, A, B);
  }
}

/// The operand that a step would merely repeat, if there is one.
Word repeatedOperand(Op Does, unsigned Width, ArrayRef<Word> In) {
  Word A = In.front();
  Word B = In.back();
  auto Either = [&](bool First, bool Second) {
    return First ? A : Second ? B : Word();
  };
  switch (Does) {
  case Op::Add:
  case Op::Or:
  case Op::Xor:
    return Either(B.is(0), A.is(0));
  case Op::Sub:
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return Either(B.is(0) || (Does != Op::Sub && A.is(0)), false);
  case Op::Mul:
    return Either(B.is(1), A.is(1));
  case Op::And:
    return Either(B.is(-1), A.is(-1));
  case Op::SMin:
    return Either(A.hi() <= B.lo(), B.hi() <= A.lo());
  case Op::SMax:
    return Either(A.lo() >= B.hi(), B.lo() >= A.hi());
  case Op::Abs:
    return Either(A.lo() >= 0, false);
  case Op::SExt:
  case Op::ZExt:
  case Op::Trunc:
    return Either(A.width() == Width, false);
  case Op::Select:
    if (A.is(-1) || In[1].isSameAs(B))
      return In[1];
    return Either(false, A.is(0));
  default:
    return {};
  }
}

} // namespace

uint64_t Word::unsignedLo() const {
  return step().Expected.getUnsignedMin().getZExtValue();
}

uint64_t Word::unsignedHi() const {
  return step().Expected.getUnsignedMax().getZExtValue();
}

double Word::magnitude() const {
  return std::max(-static_cast<double>(lo()), static_cast<double>(hi()));
}

Word Word::like(int64_t Value) const { return Owner->constant(width(), Value); }

Word Recipe::append(Step New) {
  if (const APInt *Only = New.Expected.getSingleElement();
      Only && New.Does != Op::Constant)
    return constant(New.Width, Only->getSExtValue());
  // A step comes after its operands, which bounds the search for its twin.
  size_t First = New.Operands.empty() ? 0 : *llvm::max_element(New.Operands);
  for (size_t I = First; I < Steps.size(); ++I) {
    const Step &Old = Steps[I];
    if (Old.Does == New.Does && Old.Immediate == New.Immediate &&
        Old.Width == New.Width && Old.Operands == New.Operands &&
        Old.Expected == New.Expected &&
        Old.Branch.has_value() == New.Branch.has_value())
      return {*this, static_cast<unsigned>(I)};
  }
  Steps.push_back(std::move(New));
  return {*this, static_cast<unsigned>(Steps.size() - 1)};
}

Word Recipe::input(unsigned Width) {
  ConstantRange Any = ConstantRange::getFull(Width);
  return append({Op::Input, Width, {}, Inputs++, Any, Any});
}

Word Recipe::constant(unsigned Width, int64_t Value) {
  APInt Bits = bitsOf(Width, Value);
  return append({Op::Constant, Width, {}, Bits.getSExtValue(), Bits, Bits});
}

Word Recipe::assume(Word X, const ConstantRange &Range) {
  const Step &Old = X.step();
  ConstantRange Both = Old.Expected.intersectWith(Range);
  // Where they do not meet, the result never matters.
  if (Both.isEmptySet() || !Range.contains(Both))
    Both = Range;
  if (Both == Old.Expected)
    return X;
  return append({Op::Assume, Old.Width, {X.index()}, 0, Both, Old.Possible});
}

Word Recipe::add(Op Does, unsigned Width, ArrayRef<Word> Operands,
                 int64_t Immediate, std::optional<unsigned> Branch) {
  if (Word Same = repeatedOperand(Does, Width, Operands))
    return Same;
  ConstantRange Any = ConstantRange::getFull(Width);
  Step New{Does, Width, {}, Immediate, Any, Any, Branch};
  llvm::SmallVector<ConstantRange, 3> Expected;
  llvm::SmallVector<ConstantRange, 3> Possible;
  for (Word Operand : Operands) {
    New.Operands.push_back(Operand.index());
    Expected.push_back(Operand.step().Expected);
    Possible.push_back(Operand.step().Possible);
  }
  New.Expected = rangeOfStep(New, Expected);
  New.Possible = rangeOfStep(New, Possible);
  return append(std::move(New));
}

llvm::SmallVector<Word, 2> Recipe::branch(Word Test, Odds Holds,
                                          ArrayRef<Word> Then,
                                          ArrayRef<Word> Else) {
  auto Start = static_cast<unsigned>(Steps.size());
  llvm::SmallVector<Word, 2> Result;
  for (auto [First, Second] : llvm::zip(Then, Else))
    Result.push_back(First
                         ? add(Op::Select, First.width(), {Test, First, Second},
                               static_cast<int64_t>(Holds), Start)
                         : Word());
  return Result;
}

llvm::SmallVector<Word> Recipe::load(Table Data, Word Row) {
  llvm::SmallVector<Word> Result;
  size_t Rows = Data.rows();
  if (Row.isConstant()) {
    for (const Table::Column &Column : Data.Columns)
      Result.push_back(constant(
          32, Column.Values[std::min<size_t>(Row.unsignedLo(), Rows - 1)]));
    return Result;
  }
  auto Last = static_cast<int64_t>(Rows - 1);
  if (Row.step().Possible.getUnsignedMax().ugt(Last))
    Row = add(llvm::isPowerOf2_64(Rows) ? Op::And : Op::UMin, 32,
              {Row, Row.like(Last)});
  auto Number = static_cast<int64_t>(Tables.size() * MaxColumns);
  for (const Table::Column &Column : Data.Columns) {
    auto [Lo, Hi] = std::ranges::minmax(Column.Values);
    auto Range = ConstantRange::getNonEmpty(bitsOf(32, Lo), bitsOf(32, Hi) + 1);
    Result.push_back(
        append({Op::Load, 32, {Row.index()}, Number++, Range, Range}));
  }
  Tables.push_back(std::move(Data));
  return Result;
}

std::vector<bool> Recipe::stepsFor(ArrayRef<Word> Results) const {
  std::vector<bool> Used(Steps.size());
  for (Word Result : Results)
    if (Result)
      Used[Result.index()] = true;
  for (size_t I = Steps.size(); I-- > 0;)
    if (Used[I])
      for (unsigned Operand : Steps[I].Operands)
        Used[Operand] = true;
  return Used;
}

bool Recipe::hasWideMultiply() const {
  return hasWideRegisters() || Processor.Cycles.MultiplyHigh > 0 ||
         Processor.Cycles.MultiplyWide > 0;
}

unsigned Recipe::maxTableRows() const {
  return std::min<uint64_t>({TableRows.value_or(AutomaticTableRows),
                             MostTableRows, Processor.TableRows});
}

} // namespace taffo::recipes
