// How converted numbers cross calls, and how they start out in memory.

#ifndef TAFFO_CONVERT_INTERFACES_H
#define TAFFO_CONVERT_INTERFACES_H

#include "convert/Boxes.h"

namespace taffo {

/// Moves the body of each function that takes or returns a converted number
/// into a new function of that type, and maps the old to the new. Converted
/// parameters keep their uses.
llvm::MapVector<llvm::Function *, llvm::Function *>
changeSignatures(const Graph &Flow, const Plan &Chosen);

/// A call like \p Old of the changed function \p Callee.
llvm::CallBase *callAgain(llvm::CallBase &Old, llvm::Function &Callee,
                          llvm::ArrayRef<llvm::Value *> Arguments);

/// Rewrites the initial values of the converted slots.
void convertInitialisers(const Graph &Flow, const Subject &From,
                         const Plan &Chosen);

} // namespace taffo

#endif // TAFFO_CONVERT_INTERFACES_H
