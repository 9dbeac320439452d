// What the driver reads of native objects and archives.

#ifndef TAFFO_TOOLS_TAFFO_OBJECTFILES_H
#define TAFFO_TOOLS_TAFFO_OBJECTFILES_H

#include "CommandLine.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/TargetParser/Triple.h"

namespace taffo::driver {

/// The section in which a host object carries the accelerator's object.
inline constexpr const char *DeviceSection = ".taffo.device";

struct NativeSymbols {
  /// Those that a definition elsewhere would satisfy or override.
  llvm::StringSet<> Wanted;
  llvm::StringSet<> Defined;
  /// The contents of each DeviceSection.
  Words DeviceObjects;

  /// Adds an ELF object or shared library, and returns its processor.
  llvm::Expected<llvm::Triple::ArchType> add(llvm::MemoryBufferRef File);
  /// Adds every member of an archive.
  llvm::Error addArchive(const std::string &Path);
};

struct ArchiveMember {
  std::string Name;
  llvm::StringRef Bytes;
};

/// The bytes last only for the call.
llvm::Error visitMembers(
    const std::string &Path,
    llvm::function_ref<llvm::Error(llvm::ArrayRef<ArchiveMember>)> Visit);

llvm::Error writeArchive(llvm::StringRef Path,
                         llvm::ArrayRef<ArchiveMember> Members);

/// The processor that an object file for this triple names.
llvm::Triple::ArchType objectArch(llvm::StringRef Name);

bool isBitcodeFile(llvm::StringRef Bytes);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_OBJECTFILES_H
