// Arm's semihosting calls, which RISC-V shares: a program's arguments, files,
// time and exit status.

#ifndef TAFFO_RUN_MACHINE_SEMIHOSTING_H
#define TAFFO_RUN_MACHINE_SEMIHOSTING_H

#include "machine/Emulator.h"
#include <map>

namespace taffo::run {

class Semihosting {
public:
  /// The longest command line that the start-up code fetches.
  static constexpr size_t MaxCommandLine = 4095;

  /// Joins words with spaces, escaped as the start-up code expects.
  static std::string commandLine(const std::vector<std::string> &Words);

  Semihosting(Emulator &Engine, std::string CommandLine, uint32_t ClockHz)
      : Engine(Engine), CommandLine(std::move(CommandLine)), ClockHz(ClockHz) {}
  ~Semihosting();
  Semihosting(const Semihosting &) = delete;
  Semihosting &operator=(const Semihosting &) = delete;

  /// Serves the call in the emulator's registers.
  llvm::Error serve(uint64_t Clock);
  std::optional<int> exitStatus() const { return ExitStatus; }

private:
  std::optional<int64_t> call(uint32_t Operation, uint64_t Clock);
  std::optional<int64_t> fileCall(uint32_t Operation);
  std::span<char> bytes(uint32_t Address, uint32_t Size);
  uint32_t argument(unsigned Index);
  void setArgument(unsigned Index, uint32_t Value);
  std::string path(unsigned Index, unsigned LengthIndex);
  int descriptor();
  int64_t checked(int64_t Result);
  int64_t open();
  int64_t close();
  int64_t write(int Descriptor, std::span<char> Data);
  int64_t copyCommandLine();

  Emulator &Engine;
  std::string CommandLine;
  uint32_t ClockHz;
  /// This process's descriptors, by the program's handles.
  std::map<uint32_t, int> Files;
  uint32_t NextHandle = 3;
  /// While the program writes its profile: the handle, and the text so far.
  std::optional<uint32_t> ProfileHandle;
  std::string Profile;
  uint32_t Parameter = 0;
  int LastErrno = 0;
  std::optional<uint32_t> BadAddress;
  std::optional<int> ExitStatus;
};

} // namespace taffo::run

#endif // TAFFO_RUN_MACHINE_SEMIHOSTING_H
