// Writes a JSON object to a file.

#ifndef TAFFO_RUN_PROGRAM_JSONFILE_H
#define TAFFO_RUN_PROGRAM_JSONFILE_H

#include "program/Failure.h"
#include "llvm/Support/JSON.h"

namespace taffo::run {

/// The path "-" is stdout.
inline llvm::Error
writeJsonFile(const std::string &Path, unsigned Indent,
              llvm::function_ref<void(llvm::json::OStream &)> WriteMembers) {
  std::error_code Problem;
  llvm::raw_fd_ostream Out(Path, Problem);
  if (!Problem) {
    llvm::json::OStream Json(Out, Indent);
    Json.object([&] { WriteMembers(Json); });
    Out << '\n';
    Out.flush();
    Problem = Out.error();
    Out.clear_error();
  }
  if (Problem)
    return failure("can't write {0}: {1}", Path, Problem.message());
  return llvm::Error::success();
}

} // namespace taffo::run

#endif // TAFFO_RUN_PROGRAM_JSONFILE_H
