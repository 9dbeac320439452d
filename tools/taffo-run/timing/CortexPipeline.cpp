// Cortex-M0+, M3 and M4, from the cycle tables in Arm's reference manuals. The
// figures, and the choices made where those give a range, are listed in
// docs/virtual-board.md.

#include "timing/Pipeline.h"
#include <bit>

using namespace llvm;

namespace taffo::run {
namespace {

enum class Kind : uint8_t {
  Simple,
  IfThen,
  Load,
  Store,
  /// A store whose address needs a second register.
  StoreIndexed,
  /// Moves Count registers from or to memory.
  LoadMany,
  StoreMany,
  /// Always takes Count cycles.
  Fixed,
  MultiplyAdd,
  MultiplyLong,
  MultiplyAddLong,
  Call,
  Sleep,
  Breakpoint
};

/// A set of registers: r0 to r15, then s0 to s31.
using Registers = uint64_t;
constexpr Registers r(unsigned Number) { return Registers{1} << Number; }
constexpr Registers s(unsigned Number) { return Registers{1} << (16 + Number); }
constexpr unsigned Sp = 13, Pc = 15;

struct Instruction {
  Kind What = Kind::Simple;
  unsigned Count = 0;
  /// A result that comes late, and the inputs that would wait for one: a
  /// load's address, or the FPU's operands.
  Registers Writes = 0;
  Registers Reads = 0;
  bool MovesStack = false;
  unsigned Bytes = 2;
};

Instruction transfer(bool IsLoad, unsigned Data, Registers Address,
                     bool IsIndexed = false) {
  if (IsLoad)
    return {Kind::Load, 0, r(Data), Address, Data == Sp};
  return {IsIndexed ? Kind::StoreIndexed : Kind::Store, 0, 0, Address};
}

Instruction transferMany(bool IsLoad, unsigned Count, bool MovesStack) {
  return {IsLoad ? Kind::LoadMany : Kind::StoreMany, Count, 0, 0, MovesStack};
}

Instruction simple(bool MovesStack) {
  return {Kind::Simple, 0, 0, 0, MovesStack};
}

Instruction decodeMiscellaneous(uint32_t Half) {
  bool IsPop = bits(Half, 11, 11);
  if ((Half & 0x0600) == 0x0400)
    return transferMany(IsPop, std::popcount(Half & 0x1FF), !IsPop);
  if (bits(Half, 11, 8) == 0xE)
    return {Kind::Breakpoint};
  if (Half == 0xBF30)
    return {Kind::Sleep};
  if (bits(Half, 11, 8) == 0xF && bits(Half, 3, 0))
    return {Kind::IfThen};
  return simple((Half & 0xFF80) == 0xB080);
}

Instruction decodeNarrow(uint32_t Half) {
  bool IsLoad = bits(Half, 11, 11);
  switch (Half >> 12) {
  case 0x4: // A literal, or arithmetic with high registers.
    if (IsLoad)
      return transfer(true, bits(Half, 10, 8), 0);
    return simple((Half & 0xFD87) == 0x4485);
  case 0x5:
    return transfer(bits(Half, 11, 9) >= 3, bits(Half, 2, 0),
                    r(bits(Half, 5, 3)) | r(bits(Half, 8, 6)), true);
  case 0x6:
  case 0x7:
  case 0x8:
    return transfer(IsLoad, bits(Half, 2, 0), r(bits(Half, 5, 3)));
  case 0x9:
    return transfer(IsLoad, bits(Half, 10, 8), r(Sp));
  case 0xB:
    return decodeMiscellaneous(Half);
  case 0xC:
    return transferMany(IsLoad, std::popcount(Half & 0xFF), false);
  default:
    return {};
  }
}

Instruction decodeFloatArithmetic(uint32_t First, uint32_t Second) {
  Registers D = s(bits(Second, 15, 12) << 1 | bits(First, 6, 6));
  Registers N = s(bits(First, 3, 0) << 1 | bits(Second, 7, 7));
  Registers M = s(bits(Second, 3, 0) << 1 | bits(Second, 5, 5));
  if (bits(Second, 4, 4)) // vmov or vmrs
    return {Kind::Fixed, 1, 0, bits(First, 7, 4) == 1 ? N : 0};
  switch (bits(First, 7, 7) << 2 | bits(First, 5, 4)) {
  case 2: // vmul, vadd, vsub
  case 3:
    return {Kind::Fixed, 1, D, N | M};
  case 4: // vdiv
    return {Kind::Fixed, 14, D, N | M};
  case 7:
    break;
  default: // multiply-accumulate, fused or not
    return {Kind::Fixed, 3, D, D | N | M};
  }
  unsigned Operation = bits(First, 3, 0);
  if (!bits(Second, 6, 6)) // vmov of a constant
    return {};
  if (Operation == 1 && bits(Second, 7, 7)) // vsqrt
    return {Kind::Fixed, 14, D, M};
  if (Operation == 4 || Operation == 5) // vcmp
    return {Kind::Fixed, 1, 0, D | M};
  return {Kind::Fixed, 1, Operation >= 8 ? D : 0, M};
}

Instruction decodeFloatTransfer(uint32_t First, uint32_t Second) {
  bool IsLoad = bits(First, 4, 4);
  if ((First & 0xFFE0) == 0xEC40) // vmov of two registers
    return {Kind::Fixed, 2};
  if ((First & 0xFF20) != 0xED00)
    return transferMany(IsLoad, bits(Second, 7, 0), !IsLoad);
  if (bits(Second, 8, 8))
    return transferMany(IsLoad, 2, false);
  Instruction Single = transfer(IsLoad, 0, r(bits(First, 3, 0)));
  Single.Writes = 0;
  if (!IsLoad)
    Single.Reads |= s(bits(Second, 15, 12) << 1 | bits(First, 6, 6));
  return Single;
}

Instruction decodeMultiply(uint32_t First, uint32_t Second) {
  switch (bits(First, 7, 4)) {
  case 0x0:
    return {bits(Second, 15, 12) == Pc ? Kind::Simple : Kind::MultiplyAdd};
  case 0x8:
  case 0xA:
    return {Kind::MultiplyLong};
  case 0xC:
  case 0xE:
    return {Kind::MultiplyAddLong};
  default:
    return {};
  }
}

Instruction decodeWide(uint32_t First, uint32_t Second) {
  unsigned Base = bits(First, 3, 0);
  bool IsLoad = bits(First, 4, 4);
  switch (First >> 8) {
  case 0xE8:
  case 0xE9:
    if (!bits(First, 6, 6))
      return transferMany(IsLoad, std::popcount(Second), Base == Sp && !IsLoad);
    // Two registers, or else an exclusive access or a table branch.
    return transferMany(IsLoad, First & 0x0120 ? 2 : 1,
                        Base == Sp && bits(First, 5, 5));
  case 0xEC:
  case 0xED:
    return decodeFloatTransfer(First, Second);
  case 0xEE:
    return decodeFloatArithmetic(First, Second);
  case 0xF8:
  case 0xF9: {
    bool IsIndexed = !bits(First, 7, 7) && !bits(Second, 11, 6);
    Instruction Single =
        transfer(IsLoad, bits(Second, 15, 12),
                 r(Base) | (IsIndexed ? r(bits(Second, 3, 0)) : 0), IsIndexed);
    Single.MovesStack |= Base == Sp && !IsLoad && !bits(First, 7, 7);
    return Single;
  }
  case 0xFB:
    return decodeMultiply(First, Second);
  default:
    if (First >> 11 == 0x1E && Second >> 15)
      return {bits(Second, 14, 14) ? Kind::Call : Kind::Simple};
    return simple(bits(Second, 11, 8) == Sp);
  }
}

Instruction decode(StringRef Code) {
  if (halfword(Code) < 0xE800)
    return decodeNarrow(halfword(Code));
  Instruction Wide = decodeWide(halfword(Code), halfword(Code, 2));
  Wide.Bytes = 4;
  return Wide;
}

class CortexPipeline final : public Pipeline {
public:
  explicit CortexPipeline(CoreModel Model)
      : IsM0(Model == CoreModel::CortexM0Plus),
        IsM3(Model == CoreModel::CortexM3) {}

  BlockCost cost(StringRef Code, uint32_t) const override {
    BlockCost Cost;
    Instruction Previous;
    while (Cost.Bytes < Code.size() && Cost.Ending == Request::None) {
      Instruction Next = decode(Code.substr(Cost.Bytes));
      Cost.Cycles += cycles(Previous, Next);
      Cost.Cycles += Previous.What == Kind::Fixed &&
                     (Previous.Writes & Next.Reads); // The FPU's latency.
      Cost.Bytes += Next.Bytes;
      Cost.LastInstructionBytes = Next.Bytes;
      ++Cost.Instructions;
      Cost.MovesStack |= Next.MovesStack;
      Cost.Stores |= Next.What == Kind::Store ||
                     Next.What == Kind::StoreIndexed ||
                     Next.What == Kind::StoreMany;
      if (Next.What == Kind::Sleep)
        Cost.Ending = Request::Sleep;
      if (Next.What == Kind::Breakpoint)
        Cost.Ending = Request::Breakpoint;
      Previous = Next;
    }
    // Refilling the pipeline.
    Cost.LeavingCycles = IsM0 && Previous.What != Kind::LoadMany ? 1 : 2;
    return Cost;
  }

  bool isDivision(StringRef Code) const override {
    return (halfword(Code) & 0xFFD0) == 0xFB90 &&
           (halfword(Code, 2) & 0xF0F0) == 0xF0F0;
  }

  /// From 2 to 12 cycles in all, at four bits of quotient a cycle.
  unsigned divisionCycles(StringRef Code, RegisterReader Read) const override {
    auto Magnitude = [&](unsigned Number) {
      uint32_t Value = Read(Number);
      bool IsSigned = !bits(halfword(Code), 5, 5);
      return IsSigned && Value >> 31 ? -Value : Value;
    };
    uint32_t Dividend = Magnitude(bits(halfword(Code), 3, 0));
    uint32_t Divisor = Magnitude(bits(halfword(Code, 2), 3, 0));
    if (Divisor == 0 || Dividend < Divisor)
      return 1;
    return 4 + (std::countl_zero(Divisor) - std::countl_zero(Dividend)) / 4;
  }

private:
  unsigned cycles(const Instruction &Previous, const Instruction &Next) const {
    // On the M3 and M4 an access overlaps the load before it, unless that
    // gives its address.
    bool Overlaps =
        !IsM0 && Previous.What == Kind::Load && !(Previous.Writes & Next.Reads);
    switch (Next.What) {
    case Kind::IfThen: // Folds onto a narrow instruction.
      return Previous.Bytes == 2 ? 0 : 1;
    case Kind::Load:
    case Kind::StoreIndexed:
      return Overlaps ? 1 : 2;
    case Kind::Store:
      return IsM0 ? 2 : 1;
    case Kind::LoadMany:
    case Kind::StoreMany:
      return 1 + Next.Count;
    case Kind::Fixed:
      return Next.Count;
    case Kind::MultiplyAdd:
      return IsM3 ? 2 : 1;
    case Kind::MultiplyLong:
      return IsM3 ? 5 : 1;
    case Kind::MultiplyAddLong:
      return IsM3 ? 7 : 1;
    case Kind::Call:
      return IsM0 ? 2 : 1;
    default:
      return 1;
    }
  }

  bool IsM0, IsM3;
};

} // namespace

std::unique_ptr<Pipeline> createCortexPipeline(CoreModel Model) {
  return std::make_unique<CortexPipeline>(Model);
}

} // namespace taffo::run
