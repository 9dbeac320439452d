// An ELF executable: its segments, symbols and source lines.

#ifndef TAFFO_RUN_PROGRAM_PROGRAM_H
#define TAFFO_RUN_PROGRAM_PROGRAM_H

#include "program/Hardware.h"
#include "llvm/ADT/StringMap.h"
#include <memory>
#include <vector>

namespace taffo::run {

struct Symbol {
  llvm::StringRef Name;
  uint64_t Address = 0;
  uint64_t Bytes = 0;

  bool contains(uint64_t Place) const { return Place - Address < Bytes; }
  /// Demangled, for people.
  std::string readableName() const;
};

struct Segment {
  uint64_t LoadAddress = 0;
  llvm::StringRef Contents;
  bool IsCode = false;
};

enum class Architecture : uint8_t { Riscv32, Arm, AArch64, Other };

class Program {
public:
  /// Name is only for messages.
  static llvm::Expected<Program> parse(std::string Bytes, std::string Name);
  static llvm::Expected<Program> read(const std::string &Path);
  Program(Program &&) noexcept;
  ~Program();

  const std::string &name() const { return Name; }
  Architecture architecture() const { return Machine; }
  uint64_t entry() const { return Entry; }
  const std::vector<Segment> &segments() const { return Segments; }
  /// Sorted by address.
  const std::vector<Symbol> &functions() const { return Functions; }

  llvm::Expected<Hardware> hardware() const;

  const Symbol *symbol(llvm::StringRef SymbolName) const;
  const Symbol *functionAt(uint64_t Address) const;
  /// A source function and its specialised copies. A C++ name may be plain,
  /// qualified or mangled.
  std::vector<Symbol> copiesOf(llvm::StringRef SourceName) const;
  /// The bytes between two symbols, or none if either is missing.
  llvm::StringRef between(llvm::StringRef First, llvm::StringRef Last) const;
  /// As "kernel (fir.c:12)", or less where less is known.
  std::string describe(uint64_t Address) const;

private:
  struct File;
  Program();
  llvm::Error readSymbols();

  std::unique_ptr<File> Elf;
  std::string Name;
  Architecture Machine = Architecture::Other;
  uint64_t Entry = 0;
  std::optional<llvm::StringRef> Profile;
  std::vector<Segment> Segments;
  std::vector<Symbol> Functions;
  llvm::StringMap<Symbol> Symbols;
};

} // namespace taffo::run

#endif // TAFFO_RUN_PROGRAM_PROGRAM_H
