// What tables and their neighbours take of memory, as data for the reports.

#ifndef TAFFO_TABLES_USAGE_H
#define TAFFO_TABLES_USAGE_H

#include <cstdint>
#include <string>

namespace taffo {

/// One use of an accelerator's L1.
struct MemoryUse {
  std::string Name;
  uint64_t Bytes = 0;
};

struct TableReport {
  std::string Function;
  unsigned Entries = 0;
  unsigned Bytes = 0;
  /// The memory that holds it.
  std::string Place;
  double Error = 0;
};

} // namespace taffo

#endif // TAFFO_TABLES_USAGE_H
