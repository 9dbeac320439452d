// What the virtual board needs of a resolved board profile.

#ifndef TAFFO_RUN_PROGRAM_HARDWARE_H
#define TAFFO_RUN_PROGRAM_HARDWARE_H

#include "llvm/Support/Error.h"

namespace taffo::run {

enum class CoreModel : uint8_t {
  Cv32e40p,
  Ri5cy,
  CortexM0Plus,
  CortexM3,
  CortexM4
};

struct MemoryRange {
  uint32_t Origin = 0;
  uint32_t Bytes = 0;
  unsigned WaitStates = 0;
  /// The 16-byte lines of code that a flash accelerator keeps.
  unsigned CacheLines = 0;

  bool contains(uint64_t Address, uint64_t Size = 1) const {
    return Address - Origin < Bytes && Size <= Bytes - (Address - Origin);
  }
};

struct Hardware {
  std::string Name;
  CoreModel Model = CoreModel::Cv32e40p;
  uint32_t ClockHz = 0;
  unsigned Cores = 1;
  /// A cluster has L1 to L3; a microcontroller has flash and RAM.
  bool IsCluster = false;
  MemoryRange Flash, Ram, L1, L2, L3;

  static llvm::Expected<Hardware> fromProfile(llvm::StringRef Json);
};

} // namespace taffo::run

#endif // TAFFO_RUN_PROGRAM_HARDWARE_H
