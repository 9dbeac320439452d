// Which objects each pointer may point to, and at which offsets.
//
// The analysis is inclusion-based and ignores the order of statements; cloning
// gives it calling context. It follows only code that can run, and finds the
// targets of indirect calls as it goes. An object escapes when code that we
// can't see may reach it, and everything that it points to then escapes too.

#ifndef TAFFO_MEMORY_POINTSTO_H
#define TAFFO_MEMORY_POINTSTO_H

#include "memory/Object.h"
#include "program/Program.h"

#include <deque>

namespace taffo {

class PointsTo {
public:
  enum class IndirectCalls : uint8_t { Follow, Opaque };

  PointsTo(const Program &Whole, IndirectCalls Calls);

  /// For a value of any type, what the pointers in it may point to.
  PointerSet of(const llvm::Value *V) const;
  /// What the pointers stored in \p Where may point to.
  PointerSet storedIn(ObjectId Holder, const Region &Where) const;

  const Object &object(ObjectId Id) const { return Objects[Id]; }
  unsigned objectCount() const { return Objects.size(); }
  /// The object that \p Origin allocates, if any code reaches it.
  std::optional<ObjectId> objectOf(const llvm::Value *Origin) const;
  bool mayRun(const llvm::Function &F) const { return Running.contains(&F); }

private:
  friend class PointsToSolver;

  struct Content {
    Region Where;
    PointerSet Holds;
    /// Whether the bytes may be a pointer that travelled as an integer.
    bool Opaque = false;
  };

  std::deque<Object> Objects;
  std::deque<std::deque<Content>> Contents;
  llvm::DenseMap<const llvm::Value *, ObjectId> Origins;
  llvm::DenseMap<const llvm::Value *, PointerSet> Sets;
  llvm::DenseSet<const llvm::Function *> Running;
};

/// The functions that LLVM runs once before main.
llvm::SmallVector<llvm::Function *> constructorsOf(llvm::Module &Code);

} // namespace taffo

#endif // TAFFO_MEMORY_POINTSTO_H
