// Clang's front end and back end, run in this process.

#ifndef TAFFO_TOOLS_TAFFO_COMPILER_H
#define TAFFO_TOOLS_TAFFO_COMPILER_H

#include "Unit.h"

namespace clang {
class ASTConsumer;
} // namespace clang

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace taffo::driver {

/// What every front end runs with, whatever the user's -O, so that debug and
/// release builds see the same macros and give the tuner the same code.
inline constexpr const char *FrontEndOptimization = "-O2";

/// Runs `clang -cc1` with \p Args, short of LLVM's passes. \p Reader sees each
/// declaration before the code generator does.
llvm::Expected<Part> runFrontEnd(Session &Run, const Words &Args,
                                 std::unique_ptr<clang::ASTConsumer> Reader);
llvm::Expected<Part> runFrontEnd(Session &Run, const Words &Args);

/// Also gives a module that has none its triple and data layout.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(Part &Code);

enum class OutputKind : uint8_t { Object, Assembly, Bitcode, Ir };

/// Optimises and emits \p Code as Clang would under the user's options.
llvm::Expected<std::string> runBackEnd(Part &Code, OutputKind Kind);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_COMPILER_H
