// Turns a recipe into IR.

#ifndef TAFFO_CONVERT_ARITHMETIC_EMIT_H
#define TAFFO_CONVERT_ARITHMETIC_EMIT_H

#include "recipes/Recipe.h"

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
class IRBuilderBase;
class Value;
} // namespace llvm

namespace taffo {

/// Has \p Helper compiled for the processor that \p Caller is for.
void inheritTarget(llvm::Function &Helper, const llvm::Function &Caller);

/// Emits \p Results, which are steps of one recipe or empty. A long stage
/// becomes a call to a pure function named after \p Name, and equal stages and
/// equal tables are shared across the module. With \p IsCompact, shorter stages
/// are calls too, and none is inlined.
llvm::SmallVector<llvm::Value *, 2> emit(llvm::IRBuilderBase &Builder,
                                         llvm::StringRef Name,
                                         llvm::ArrayRef<llvm::Value *> Inputs,
                                         llvm::ArrayRef<recipes::Word> Results,
                                         bool IsCompact);

} // namespace taffo

#endif // TAFFO_CONVERT_ARITHMETIC_EMIT_H
