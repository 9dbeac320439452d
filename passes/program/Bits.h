// Follows a real number through code that only moves its bits, as calling
// conventions and OpenMP's captures do.

#ifndef TAFFO_PROGRAM_BITS_H
#define TAFFO_PROGRAM_BITS_H

#include "program/Program.h"

#include <optional>

namespace taffo {

/// The values of type \p Real, one of which lies \p Offset bits into \p
/// Carrier. Each that isn't a constant comes with the instruction that packed
/// it. None if those bits may have been computed in another way.
struct Packed {
  llvm::Value *Real;
  llvm::Instruction *Packer;
};
std::optional<llvm::SmallVector<Packed, 2>> traceBits(const Program &Whole,
                                                      llvm::Value *Carrier,
                                                      unsigned Offset,
                                                      llvm::Type *Real);

/// The same for an instruction that takes a real out of a carrier.
std::optional<llvm::SmallVector<Packed, 2>>
traceUnpacking(const Program &Whole, llvm::Instruction &Unpack);

} // namespace taffo

#endif // TAFFO_PROGRAM_BITS_H
