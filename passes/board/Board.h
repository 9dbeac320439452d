// A board profile: the user's tuning settings and the hardware they apply to.

#ifndef TAFFO_BOARD_BOARD_H
#define TAFFO_BOARD_BOARD_H

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace taffo {

/// Cycles for one IEEE operation, in hardware or in the board's libraries.
struct FloatCosts {
  double Add = 1;
  double Multiply = 1;
  double Divide = 1;
  double Sqrt = 1;
  double Compare = 1;
  /// To or from an integer, or the other floating-point type.
  double Convert = 1;
  /// A libm call such as sin or exp.
  double Math = 1;
};

/// Cycles for one operation on 32-bit integers. Zero means that the core has
/// no such instruction.
struct Costs {
  double Alu = 1;
  double Load = 1;
  double Branch = 1;
  /// The low word of a product.
  double Multiply = 1;
  /// The high word of a product alone.
  double MultiplyHigh = 0;
  /// Both words of a product.
  double MultiplyWide = 0;
  double Divide = 0;
  double LeadingZeros = 0;
  FloatCosts Float;
  FloatCosts Double;
  /// A load from a table of a math function, if it is slower than Load.
  double TableLoad = 0;
};

struct MemoryRegion {
  uint64_t Origin = 0;
  uint64_t Bytes = 0;
  unsigned WaitStates = 0;
};

/// One kind of processor.
struct Core {
  std::string Triple;
  unsigned RegisterBits = 32;
  /// Registers that a loop can keep values in.
  unsigned Registers = 16;
  /// Whether float is computed in hardware, and whether double is.
  bool HasFloatUnit = false;
  bool HasDoubleUnit = false;
  /// The most bytes of code that one loop nest should be unrolled to.
  unsigned LoopCodeBytes = 0;
  /// The most rows in a table, where memory is short. Found by the tuner.
  uint64_t TableRows = UINT64_MAX;
  Costs Cycles;

  /// Clang's options for the instruction set and the ABI.
  std::vector<std::string> Flags;
  /// The GCC target and its library variant; empty under an operating system.
  std::string Toolchain;
  std::string Multilib;
  /// The folder of our own libraries under lib/taffo.
  std::string Runtime;
  /// The virtual board's timing model.
  std::string Timing;
  unsigned ClockHz = 0;
  unsigned Count = 1;
  /// For each core.
  uint64_t StackBytes = 0;
  /// By name: flash and ram, or an accelerator's l1, l2 and l3.
  std::map<std::string, MemoryRegion> Memories;

  bool isBareMetal() const { return !Toolchain.empty(); }
};

enum class DmaMode : uint8_t { Async, Sync, Off };
enum class OverflowMode : uint8_t { Float, Trap, Saturate, Unchecked };

struct Board {
  std::string Name;
  /// The processor that runs main.
  Core Main;
  /// The processor that runs OpenMP target regions, if there is one.
  std::optional<Core> Accelerator;

  /// The widest fixed-point variable.
  unsigned MaxBits = 64;
  DmaMode Dma = DmaMode::Async;
  OverflowMode Overflow = OverflowMode::Float;
  /// Whether data that is too small for its format is computed in float.
  bool GuardsUnderflow = true;
  /// The significant bits that results need; none for those of their type.
  std::optional<int> Precision;
  /// The most entries in one table: none for automatic, zero for no tables.
  std::optional<unsigned> LutEntries;
  /// Absolute errors allowed, by target name; the empty name covers the rest.
  std::map<std::string, double> MaxError;
  /// How many times as large as in a profile the inputs may be.
  double Headroom = 2;
  /// Bits that formats aim at beyond what results need. No profile sets it.
  int ExtraBits = 0;
  /// Also check every proven range at run time, to test the tuner itself.
  bool VerifyRanges = false;
  /// Two more such tests, which zero turns off: a seed for random estimates of
  /// magnitudes, and how often a guard runs before one is made to fail.
  unsigned ScrambleEstimates = 0;
  unsigned ForceFallback = 0;

  std::string Description;
  /// The whole profile as JSON, with nothing left to inherit.
  std::string Resolved;
  /// The files that it was read from.
  std::vector<std::string> Files;

  /// The absolute error that the target \p Name may have.
  std::optional<double> budgetOf(const std::string &Name) const {
    for (const std::string &Key : {Name, std::string()})
      if (auto Found = MaxError.find(Key); Found != MaxError.end())
        return Found->second;
    return std::nullopt;
  }
  /// Whether any value may have to leave fixed point at run time.
  bool fallsBack() const {
    return Overflow == OverflowMode::Float || GuardsUnderflow;
  }
};

} // namespace taffo

#endif // TAFFO_BOARD_BOARD_H
