// The note on a global that says it is one of our tables.

#ifndef TAFFO_TABLES_TABLEMARK_H
#define TAFFO_TABLES_TABLEMARK_H

#include <optional>
#include <string>

namespace llvm {
class GlobalVariable;
} // namespace llvm

namespace taffo {

struct TableMark {
  /// What the table approximates, and how closely.
  std::string Function;
  double Error = 0;
};

void markTable(llvm::GlobalVariable &Table, const TableMark &Mark);
std::optional<TableMark> markOf(const llvm::GlobalVariable &Global);

} // namespace taffo

#endif // TAFFO_TABLES_TABLEMARK_H
