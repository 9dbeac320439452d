// Source files as the front end left them, and their form on disk.

#ifndef TAFFO_TOOLS_TAFFO_UNIT_H
#define TAFFO_TOOLS_TAFFO_UNIT_H

#include "Session.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace taffo::driver {

enum class DebugLevel : uint8_t { None, Lines, Full };

/// Unoptimised code for one processor, with full debug information.
struct Part {
  std::unique_ptr<llvm::Module> Code;
  /// The user's options for `clang -cc1`, which apply after conversion. Empty
  /// for bitcode that another compiler wrote.
  Words Args;
  DebugLevel Debug = DebugLevel::None;

  static Part of(std::unique_ptr<llvm::Module> Code, Words Args);
  /// What follows -O: "0" to "3", "s" or "z".
  std::string optimization() const;
};

/// One source file, or several linked together.
struct Unit {
  Part Main;
  /// Without code on a board that has no accelerator.
  Part Device;
};

std::string toBitcode(const llvm::Module &Code);

/// The contents of an object file made with `-c -flto`.
std::string packUnit(const Session &Run, Unit Source);
/// Reads that back, or any other bitcode.
llvm::Expected<Unit> readUnit(Session &Run, llvm::MemoryBufferRef Bitcode);
/// The same for a module that is already parsed.
llvm::Expected<Unit> unpackUnit(Session &Run,
                                std::unique_ptr<llvm::Module> Code);

/// Links \p Units in order. The most optimised one gives its options.
llvm::Expected<Unit> mergeUnits(Session &Run, std::vector<Unit> Units);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_UNIT_H
