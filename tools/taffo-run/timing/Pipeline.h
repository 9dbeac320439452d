// The cost of code on one kind of core with zero-wait memory.
//
// The emulator runs straight-line blocks. Nearly all of a block's cost follows
// from its bytes, so it is worked out once, and running it costs one addition.

#ifndef TAFFO_RUN_TIMING_PIPELINE_H
#define TAFFO_RUN_TIMING_PIPELINE_H

#include "program/Hardware.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <memory>

namespace taffo::run {

/// What a block's last instruction asks of the board.
enum class Request : uint8_t { None, Sleep, Breakpoint };

struct BlockCost {
  uint32_t Bytes = 0;
  uint32_t Instructions = 0;
  uint32_t Cycles = 0;
  /// Of Cycles, those spent waiting for a load's result.
  uint16_t LoadStalls = 0;
  /// Added if the block is left by a branch, and if it is entered by one.
  uint8_t LeavingCycles = 0;
  uint8_t ArrivingCycles = 0;
  uint8_t LastInstructionBytes = 0;
  Request Ending = Request::None;
  /// May set the stack pointer other than by popping.
  bool MovesStack = false;
  bool Stores = false;
  /// Has an atomic operation or a fence, whose order among cores matters.
  bool Synchronises = false;
};

/// Gives a general register's value by its number.
using RegisterReader = llvm::function_ref<uint32_t(unsigned)>;

/// An instruction that reads a counter which only the timing model has.
struct CounterRead {
  unsigned Register = 0;
  bool CountsInstructions = false;
  bool HighWord = false;
};

/// In each method, Code starts at the instruction or block in question.
class Pipeline {
public:
  static std::unique_ptr<Pipeline> create(CoreModel Model);
  virtual ~Pipeline() = default;

  virtual BlockCost cost(llvm::StringRef Code, uint32_t Address) const = 0;

  /// Divisions take a time that depends on their operands. These cycles come
  /// on top of the block's.
  virtual bool isDivision(llvm::StringRef Code) const = 0;
  virtual unsigned divisionCycles(llvm::StringRef Code,
                                  RegisterReader Read) const = 0;

  virtual std::optional<CounterRead> counterRead(llvm::StringRef) const {
    return std::nullopt;
  }

  /// If this is a load-reserved, the register that holds its address.
  virtual std::optional<unsigned> reservationBase(llvm::StringRef) const {
    return std::nullopt;
  }

  /// The offset of the block's instruction that is accessing Target, or zero
  /// if that isn't known.
  virtual unsigned findAccess(llvm::StringRef /*Code*/, uint32_t /*Target*/,
                              RegisterReader) const {
    return 0;
  }
};

std::unique_ptr<Pipeline> createRiscvPipeline(CoreModel Model);
std::unique_ptr<Pipeline> createCortexPipeline(CoreModel Model);

inline std::unique_ptr<Pipeline> Pipeline::create(CoreModel Model) {
  return Model == CoreModel::Cv32e40p || Model == CoreModel::Ri5cy
             ? createRiscvPipeline(Model)
             : createCortexPipeline(Model);
}

/// Bits High down to Low of Word.
constexpr uint32_t bits(uint32_t Word, unsigned High, unsigned Low) {
  return Word >> Low & ((2U << (High - Low)) - 1);
}

/// The little-endian halfword at Offset, or zero past the end.
inline uint32_t halfword(llvm::StringRef Code, size_t Offset = 0) {
  if (Offset + 2 > Code.size())
    return 0;
  return Code.bytes_begin()[Offset] | Code.bytes_begin()[Offset + 1] << 8;
}

} // namespace taffo::run

#endif // TAFFO_RUN_TIMING_PIPELINE_H
