// Formatted errors.

#ifndef TAFFO_RUN_PROGRAM_FAILURE_H
#define TAFFO_RUN_PROGRAM_FAILURE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace taffo::run {

/// The exit status after a fault on the board, as a shell reports an abort.
constexpr int FaultStatus = 134;

/// The status if the program couldn't be run, as for env and timeout.
constexpr int ErrorStatus = 125;

template <typename... Values>
std::string text(const char *Format, Values &&...Arguments) {
  return llvm::formatv(Format, std::forward<Values>(Arguments)...).str();
}

template <typename... Values>
llvm::Error failure(const char *Format, Values &&...Arguments) {
  return llvm::createStringError(
      text(Format, std::forward<Values>(Arguments)...));
}

} // namespace taffo::run

#endif // TAFFO_RUN_PROGRAM_FAILURE_H
