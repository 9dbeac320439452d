// What a recipe costs on a core.

#include "recipes/Schedule.h"

#include <algorithm>

namespace taffo::recipes {
namespace {

/// What the instruction set adds to the profile's costs.
struct Traits {
  /// 64-bit sums need a comparison for the carry.
  bool LacksCarry;
  /// A constant shift is free as the operand of a sum.
  bool ShiftsOperands;
  /// A selection is a branch around a move.
  bool Branches;
  /// Few registers, two operands and short immediates.
  bool IsCramped;
};

Traits traitsOf(const Recipe &Code) {
  bool IsRiscV = Code.core().Triple.starts_with("riscv");
  bool IsThumb2 =
      !IsRiscV && !Code.hasWideRegisters() && Code.hasWideMultiply();
  return {IsRiscV, IsThumb2, !IsThumb2 && !Code.hasWideRegisters(),
          Code.core().Registers <= 8};
}

double cyclesOfProduct(const Recipe &Code, const Step &S) {
  const Costs &Cost = Code.core().Cycles;
  if (Code.hasWideRegisters())
    return Cost.Multiply + (S.Does == Op::MulHigh ? 2 : 1) * Cost.Alu;
  if (S.Does == Op::MulHigh && Cost.MultiplyHigh > 0)
    return Cost.MultiplyHigh;
  return Cost.MultiplyWide > 0 ? Cost.MultiplyWide
                               : Cost.MultiplyHigh + Cost.Multiply;
}

/// The one-cycle instructions for a step on a pair of registers.
double instructionsForPair(const Step &S, const Step &Last, Traits Has) {
  switch (S.Does) {
  case Op::ZExt:
  case Op::Trunc:
    return 0;
  case Op::SExt:
    return 1;
  case Op::Add:
  case Op::Sub:
    return Has.LacksCarry ? 4 : 2;
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return Last.Immediate == 32 ? 0 : Last.Immediate > 32 ? 1 : 3;
  case Op::Or:
    return 1;
  case Op::And:
  case Op::Xor:
    return 2;
  case Op::Select:
  case Op::Equal:
  case Op::Less:
  case Op::Below:
    return 3;
  default:
    return 6;
  }
}

double cyclesOfStep(const Recipe &Code, const Step &S, Traits Has) {
  const Costs &Cost = Code.core().Cycles;
  if (S.Operands.empty() || S.Does == Op::Assume)
    return 0;
  const Step &Last = Code.steps()[S.Operands.back()];
  if (S.Does == Op::MulWide || S.Does == Op::MulHigh)
    return cyclesOfProduct(Code, S);
  if (!Code.hasWideRegisters() && std::max(S.Width, Last.Width) == 64)
    return instructionsForPair(S, Last, Has) * Cost.Alu;
  // A branch is taken half of the time, and then skips the move.
  double Choice = Has.Branches ? (Cost.Branch + 2 * Cost.Alu) / 2 : Cost.Alu;
  switch (S.Does) {
  case Op::Mul:
    return Cost.Multiply;
  case Op::Trunc:
  case Op::ZExt:
    return 0;
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return (Has.ShiftsOperands && Last.Does == Op::Constant ? 0.5 : 1) *
           Cost.Alu;
  case Op::Select:
    return Choice;
  case Op::SMin:
  case Op::SMax:
  case Op::UMin:
    return Choice + Cost.Alu;
  case Op::Abs:
    return (Has.Branches ? 3 : 2) * Cost.Alu;
  case Op::Fold:
    return (Has.ShiftsOperands ? 1 : 2) * Cost.Alu;
  case Op::LeadingZeros:
    return Cost.LeadingZeros;
  case Op::Load:
    // The first column pays for the row's address.
    return Code.tableLoadCycles() +
           (S.Immediate % MaxColumns == 0 ? 4 * Cost.Alu : 0);
  default:
    return Cost.Alu;
  }
}

/// Building the constants of a step. A short recipe's leave the loop around it.
double cyclesOfConstants(const Recipe &Code, const Step &S, Traits Has,
                         bool IsLong) {
  double Cycles = 0;
  for (unsigned Operand : S.Operands) {
    const Step &Source = Code.steps()[Operand];
    if (Source.Does == Op::Constant && Source.Immediate != 0xffff &&
        (Source.Immediate > 255 || Source.Immediate < -256))
      Cycles += Has.IsCramped ? Code.core().Cycles.Load
                : IsLong      ? 1.25 * Code.core().Cycles.Alu
                              : 0;
  }
  return Cycles;
}

} // namespace

double Recipe::cyclesFor(llvm::ArrayRef<Word> Results) const {
  llvm::SmallVector<unsigned, 2> Indices;
  for (Word Result : Results)
    if (Result)
      Indices.push_back(Result.index());
  Schedule Plan(*this, Indices);
  Traits Has = traitsOf(*this);
  bool IsLong =
      Plan.regions().size() > 1 || Plan.regions()[0].Steps.size() >= LongRecipe;
  double Cycles = 0;
  for (const Schedule::Region &Part : Plan.regions()) {
    std::optional<unsigned> Open;
    for (unsigned Index : Part.Steps) {
      const Step &S = Steps[Index];
      // A comparison is part of its branch, and an even one is often taken.
      if (!S.Branch)
        Cycles += Part.Share * (cyclesOfStep(*this, S, Has) +
                                cyclesOfConstants(*this, S, Has, IsLong));
      else if (S.Branch != Open)
        Cycles += Part.Share * shareOf(static_cast<Odds>(S.Immediate)) * 2 *
                  Processor.Cycles.Branch;
      Open = S.Branch;
    }
  }
  // Fitted to the virtual board: moves, spills and wider instructions.
  return Cycles * (Has.IsCramped                  ? (IsLong ? 1.3 : 1.1)
                   : IsLong && Has.ShiftsOperands ? 1.15
                                                  : 1);
}

double Recipe::cyclesPerByte() const {
  // A limit in the profile grants the memory up to it.
  // So, for the price of copying it, does L1 that the program leaves free.
  bool HasSpareMemory = Processor.TableRows != UINT64_MAX;
  return Processor.Cycles.Alu / (TableRows        ? 8192
                                 : HasSpareMemory ? 1024
                                                  : 160);
}

double Recipe::costOf(llvm::ArrayRef<Word> Results) const {
  std::vector<bool> Used = stepsFor(Results);
  size_t Bytes = 0;
  for (size_t I = 0; I < Steps.size(); ++I)
    if (Used[I] && Steps[I].Does == Op::Load) {
      const Table &Data = tableOf(Steps[I]);
      Bytes +=
          Data.rows() * Data.Columns[Steps[I].Immediate % MaxColumns].Bits / 8;
    }
  return cyclesFor(Results) + static_cast<double>(Bytes) * cyclesPerByte();
}

} // namespace taffo::recipes
