// CV32E40P and its predecessor RI5CY: four in-order stages. The figures were
// measured on both cores' RTL, and are listed in docs/virtual-board.md.

#include "timing/Pipeline.h"
#include "llvm/Support/MathExtras.h"
#include <bit>

using namespace llvm;

namespace taffo::run {
namespace {

enum class Kind : uint8_t {
  Simple,
  Load,
  Store,
  Atomic,
  Reserve,
  Fence,
  MultiplyHigh,
  Divide,
  Float,
  FloatDivide,
  Branch,
  Jump,
  JumpRegister,
  Sleep,
  Breakpoint
};

/// A set of registers: x1 to x31, then f0 to f31. x0 is never a member.
using Registers = uint64_t;
constexpr Registers x(unsigned Number) {
  return Number ? Registers{1} << Number : 0;
}
constexpr Registers f(unsigned Number) { return Registers{1} << (32 + Number); }
constexpr unsigned Ra = 1, Sp = 2;

struct Instruction {
  Kind What = Kind::Simple;
  Registers Writes = 0;
  Registers Reads = 0;
  /// The address of a memory access.
  unsigned Base = 0;
  int32_t Offset = 0;
  unsigned Bytes = 4;

  bool loads() const {
    return What == Kind::Load || What == Kind::Atomic || What == Kind::Reserve;
  }
  bool stores() const { return What == Kind::Store || What == Kind::Atomic; }
};

Instruction load(Registers Into, unsigned Base, uint32_t Offset) {
  return {Kind::Load, Into, x(Base), Base, static_cast<int32_t>(Offset)};
}

Instruction store(Registers From, unsigned Base, uint32_t Offset) {
  return {Kind::Store, 0, From | x(Base), Base, static_cast<int32_t>(Offset)};
}

Instruction decodeFloat(uint32_t Word, unsigned Rd, unsigned Rs1,
                        unsigned Rs2) {
  switch (bits(Word, 31, 27)) {
  case 0x03:
    return {Kind::FloatDivide, f(Rd), f(Rs1) | f(Rs2)};
  case 0x0B: // fsqrt
    return {Kind::FloatDivide, f(Rd), f(Rs1)};
  case 0x14: // comparisons
    return {Kind::Float, x(Rd), f(Rs1) | f(Rs2)};
  case 0x18: // to an integer register
  case 0x1C:
    return {Kind::Float, x(Rd), f(Rs1)};
  case 0x1A: // from one
  case 0x1E:
    return {Kind::Float, f(Rd), x(Rs1)};
  default:
    return {Kind::Float, f(Rd), f(Rs1) | f(Rs2)};
  }
}

Kind arithmeticKind(uint32_t Word) {
  unsigned Function = bits(Word, 14, 12);
  if (bits(Word, 31, 25) != 1 || Function == 0)
    return Kind::Simple;
  return Function < 4 ? Kind::MultiplyHigh : Kind::Divide;
}

Instruction decodeFull(uint32_t Word) {
  unsigned Rd = bits(Word, 11, 7), Rs1 = bits(Word, 19, 15),
           Rs2 = bits(Word, 24, 20), Opcode = bits(Word, 6, 0);
  uint32_t Immediate = SignExtend32<12>(Word >> 20);
  switch (Opcode) {
  case 0x03:
  case 0x07:
    return load(Opcode == 0x03 ? x(Rd) : f(Rd), Rs1, Immediate);
  case 0x23:
  case 0x27:
    return store(Opcode == 0x23 ? x(Rs2) : f(Rs2), Rs1,
                 (Immediate & ~31U) | Rd);
  case 0x2F:
    return {bits(Word, 31, 27) == 2 ? Kind::Reserve : Kind::Atomic, x(Rd),
            x(Rs1) | x(Rs2), Rs1};
  case 0x0F:
    return {Kind::Fence};
  case 0x17: // auipc, lui
  case 0x37:
    return {Kind::Simple, x(Rd)};
  case 0x33:
    return {arithmeticKind(Word), x(Rd), x(Rs1) | x(Rs2)};
  case 0x43: // fused multiply-adds
  case 0x47:
  case 0x4B:
  case 0x4F:
    return {Kind::Float, f(Rd), f(Rs1) | f(Rs2) | f(Word >> 27)};
  case 0x53:
    return decodeFloat(Word, Rd, Rs1, Rs2);
  case 0x63:
    return {Kind::Branch, 0, x(Rs1) | x(Rs2)};
  case 0x67:
    return {Kind::JumpRegister, x(Rd), x(Rs1)};
  case 0x6F:
    return {Kind::Jump, x(Rd)};
  default:
    if (Word == 0x10500073)
      return {Kind::Sleep};
    if (Word == 0x00100073)
      return {Kind::Breakpoint};
    return {Kind::Simple, x(Rd), x(Rs1), Rs1, static_cast<int32_t>(Immediate)};
  }
}

/// c.jr, c.jalr, c.mv, c.add and c.ebreak share an opcode.
Instruction decodeCompressedMove(uint32_t Half) {
  unsigned Rd = bits(Half, 11, 7), Rs2 = bits(Half, 6, 2);
  bool Bit12 = bits(Half, 12, 12);
  if (Rs2)
    return {Kind::Simple, x(Rd), x(Rs2) | (Bit12 ? x(Rd) : 0)};
  if (!Rd)
    return {Kind::Breakpoint};
  return {Kind::JumpRegister, Bit12 ? x(Ra) : 0, x(Rd)};
}

Instruction decodeCompressed(uint32_t Half) {
  unsigned Rd = bits(Half, 11, 7), Rs2 = bits(Half, 6, 2);
  unsigned High = 8 + bits(Half, 9, 7), Low = 8 + bits(Half, 4, 2);
  uint32_t Offset =
      bits(Half, 12, 10) << 3 | bits(Half, 6, 6) << 2 | bits(Half, 5, 5) << 6;
  bool IsFloat = bits(Half, 13, 13);
  // The quadrant and the function, as two octal digits.
  switch (bits(Half, 1, 0) << 3 | Half >> 13) {
  case 000: // c.addi4spn
    return {Kind::Simple, x(Low), x(Sp)};
  case 002:
  case 003:
    return load(IsFloat ? f(Low) : x(Low), High, Offset);
  case 006:
  case 007:
    return store(IsFloat ? f(Low) : x(Low), High, Offset);
  case 011:
    return {Kind::Jump, x(Ra)};
  case 012: // c.li
    return {Kind::Simple, x(Rd)};
  case 014:
    return {Kind::Simple, x(High),
            x(High) | (bits(Half, 11, 10) == 3 ? x(Low) : 0)};
  case 015:
    return {Kind::Jump};
  case 016:
  case 017:
    return {Kind::Branch, 0, x(High)};
  case 022:
  case 023:
    return load(IsFloat ? f(Rd) : x(Rd), Sp,
                bits(Half, 12, 12) << 5 | bits(Half, 6, 4) << 2 |
                    bits(Half, 3, 2) << 6);
  case 024:
    return decodeCompressedMove(Half);
  case 026:
  case 027:
    return store(IsFloat ? f(Rs2) : x(Rs2), Sp,
                 bits(Half, 12, 9) << 2 | bits(Half, 8, 7) << 6);
  default: // c.addi, c.addi16sp, c.lui, c.slli; only the sign is kept
    return {Kind::Simple, x(Rd), x(Rd), Rd, bits(Half, 12, 12) ? -1 : 1};
  }
}

uint32_t word(StringRef Code) {
  return halfword(Code) | halfword(Code, 2) << 16;
}

Instruction decode(StringRef Code) {
  if ((halfword(Code) & 3) == 3)
    return decodeFull(word(Code));
  Instruction Short = decodeCompressed(halfword(Code));
  Short.Bytes = 2;
  return Short;
}

unsigned issueCycles(Kind What) {
  switch (What) {
  case Kind::Atomic:
    return 2;
  case Kind::MultiplyHigh:
    return 5;
  case Kind::FloatDivide:
    return 11;
  case Kind::Jump:
  case Kind::JumpRegister:
    return 2;
  default:
    return 1;
  }
}

bool waitsForLoad(const Instruction &Previous, const Instruction &Next) {
  return Previous.loads() &&
         (Previous.Writes & (Next.Reads | (Next.loads() ? 0 : Next.Writes)));
}

unsigned otherStalls(const Instruction &Earlier, const Instruction &Previous,
                     const Instruction &Next) {
  bool Depends = Previous.Writes & Next.Reads;
  // A jump reads its target in the decode stage, where nothing is forwarded.
  if (Next.What == Kind::JumpRegister)
    return Depends || (Earlier.loads() && (Earlier.Writes & Next.Reads));
  return Depends &&
         (Previous.What == Kind::Float || Previous.What == Kind::FloatDivide);
}

class RiscvPipeline final : public Pipeline {
public:
  explicit RiscvPipeline(unsigned FetchBytes) : FetchBytes(FetchBytes) {}

  BlockCost cost(StringRef Code, uint32_t Address) const override {
    BlockCost Cost;
    // A branch target that straddles two fetches waits for the second.
    Cost.ArrivingCycles =
        decode(Code).Bytes == 4 && Address % FetchBytes == FetchBytes - 2;
    Instruction Earlier, Previous;
    while (Cost.Bytes < Code.size() && Cost.Ending == Request::None) {
      Instruction Next = decode(Code.substr(Cost.Bytes));
      bool Waits = waitsForLoad(Previous, Next);
      Cost.LoadStalls += Waits;
      Cost.Cycles +=
          issueCycles(Next.What) + Waits + otherStalls(Earlier, Previous, Next);
      noteEffects(Next, Cost);
      Earlier = std::exchange(Previous, Next);
    }
    Cost.LeavingCycles = Previous.What == Kind::Branch ? 2 : 0;
    return Cost;
  }

  bool isDivision(StringRef Code) const override {
    return (word(Code) & 0xFE00407F) == 0x02004033;
  }

  unsigned divisionCycles(StringRef Code, RegisterReader Read) const override {
    uint32_t Divisor = Read(bits(word(Code), 24, 20));
    bool IsSigned = !bits(word(Code), 12, 12);
    if (IsSigned && Divisor >> 31)
      return 1 + std::countl_one(Divisor);
    return 2 + std::countl_zero(Divisor);
  }

  std::optional<CounterRead> counterRead(StringRef Code) const override {
    // csrr of cycle, time, instret, mcycle or minstret, low or high.
    uint32_t Word = word(Code), Counter = Word >> 20 & ~0x83U;
    if ((Word & 0xFF07F) != 0x02073 || (Counter != 0xC00 && Counter != 0xB00))
      return std::nullopt;
    return CounterRead{bits(Word, 11, 7), bits(Word, 21, 20) == 2,
                       bits(Word, 27, 27) != 0};
  }

  std::optional<unsigned> reservationBase(StringRef Code) const override {
    if ((word(Code) & 0xF9F0707F) != 0x1000202F)
      return std::nullopt;
    return bits(word(Code), 19, 15);
  }

  unsigned findAccess(StringRef Code, uint32_t Target,
                      RegisterReader Read) const override {
    for (unsigned Offset = 0; Offset < Code.size();) {
      Instruction Next = decode(Code.substr(Offset));
      if ((Next.loads() || Next.stores()) &&
          Read(Next.Base) + Next.Offset == Target)
        return Offset;
      Offset += Next.Bytes;
    }
    return 0;
  }

private:
  static void noteEffects(const Instruction &Next, BlockCost &Cost) {
    Cost.Bytes += Next.Bytes;
    Cost.LastInstructionBytes = Next.Bytes;
    ++Cost.Instructions;
    bool Pops = Next.What == Kind::Simple && Next.Base == Sp && Next.Offset > 0;
    Cost.MovesStack |= Next.Writes == x(Sp) && !Pops;
    Cost.Stores |= Next.stores();
    Cost.Synchronises |= Next.What == Kind::Atomic || Next.What == Kind::Fence;
    if (Next.What == Kind::Sleep)
      Cost.Ending = Request::Sleep;
    if (Next.What == Kind::Breakpoint)
      Cost.Ending = Request::Breakpoint;
  }

  unsigned FetchBytes;
};

} // namespace

std::unique_ptr<Pipeline> createRiscvPipeline(CoreModel Model) {
  return std::make_unique<RiscvPipeline>(Model == CoreModel::Ri5cy ? 16 : 4);
}

} // namespace taffo::run
