// The places that an access touches as the loops around it run.

#ifndef TAFFO_GRAPH_FOOTPRINTS_H
#define TAFFO_GRAPH_FOOTPRINTS_H

#include "graph/Graph.h"

namespace taffo {

/// Whether no two iterations of \p L touch one place with \p Accesses.
bool iterationsAreApart(llvm::ArrayRef<llvm::Instruction *> Accesses,
                        const llvm::Loop &L, const Subject &From);

/// Whether \p Then may touch a place that \p First did in an earlier iteration
/// of \p L.
bool mayTouchLater(llvm::Instruction &First, llvm::Instruction &Then,
                   const llvm::Loop &L, const Subject &From);

/// All the addresses that an access may have, in one object.
struct Sweep {
  ObjectId Owner;
  std::vector<int64_t> Offsets;
  /// The outermost loop that moves it, if one does.
  const llvm::Loop *Outermost = nullptr;
  /// Whether each run of that loop visits all of them.
  bool IsComplete = true;
};

/// None unless the addresses are known, and no more than \p Most.
std::optional<Sweep> sweepOf(llvm::Instruction &Access, llvm::Value &Address,
                             const Subject &From, size_t Most);

/// The one place where the life of \p Local starts, if it has one.
llvm::Instruction *birthOf(llvm::AllocaInst &Local);

/// The bytes of a variable or an allocation, if they are a constant.
std::optional<int64_t> constantSizeOf(const llvm::Value &Origin);

} // namespace taffo

#endif // TAFFO_GRAPH_FOOTPRINTS_H
