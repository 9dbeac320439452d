// Calls through a function pointer that is found in the object which is passed
// along: virtual calls, and C's object->ops->run(object). Each callee gets only
// the objects that lead to it, or every class would see every other's members.

#ifndef TAFFO_PROGRAM_DISPATCH_H
#define TAFFO_PROGRAM_DISPATCH_H

#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace llvm {
class CallBase;
class Function;
class Module;
} // namespace llvm

namespace taffo {

struct Dispatch {
  /// The argument that points to the object.
  unsigned Receiver;
  /// The offset of each load on the way from the object to the callee.
  llvm::SmallVector<int64_t, 2> Path;
};

/// How the indirect call \p Site finds its callee, if it is in this way.
std::optional<Dispatch> dispatchOf(const llvm::CallBase &Site);

/// Passes the receiver of \p Site, which is now a direct call, through a mark
/// that outlasts inlining: taffo.receiver(object, callee, path...).
void markReceiver(llvm::CallBase &Site, const Dispatch &How);
/// What \p Site says, if it is such a mark. The callee is its argument 1.
std::optional<Dispatch> receiverMarkAt(const llvm::CallBase &Site);
void removeReceiverMarks(llvm::Module &Code);

} // namespace taffo

#endif // TAFFO_PROGRAM_DISPATCH_H
