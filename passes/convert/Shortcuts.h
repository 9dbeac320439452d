// Emits the shortcuts of calls that stay float.

#ifndef TAFFO_CONVERT_SHORTCUTS_H
#define TAFFO_CONVERT_SHORTCUTS_H

#include "plan/Plan.h"

namespace taffo {

/// Makes \p Site call a function that tries \p Way before libm's \p Function.
void takeShortcut(llvm::CallInst &Site, MathFunction Function,
                  const Shortcut &Way, const Core &Processor,
                  const Board &Profile);

} // namespace taffo

#endif // TAFFO_CONVERT_SHORTCUTS_H
