// Names for a program's real values that hold on every board, and after edits
// to other functions.
//
// Sites are numbered in the code as the front end wrote it. Each number goes in
// the discriminator of its instruction's debug location, which inlining,
// unrolling and cloning copy, and which no optimisation looks at.

#ifndef TAFFO_PROFILE_SITES_H
#define TAFFO_PROFILE_SITES_H

#include "program/Program.h"

#include "llvm/IR/ValueMap.h"

#include <map>

namespace llvm {
class DILocation;
class DISubprogram;
} // namespace llvm

namespace taffo {

/// Where a value is in its function.
struct Position {
  /// Counted from the function's first.
  int Line = 0;
  unsigned Column = 0;
  /// The operation, such as "fmul" or "sqrt".
  std::string Kind;
  /// Tells apart the operations of one macro.
  unsigned Repeat = 0;

  auto operator<=>(const Position &) const = default;
};

/// A function of the source, with its OpenMP regions.
struct SourceFunction {
  std::string Name;
  /// Without its folder, which differs from one checkout to the next.
  std::string File;
  /// In the order of the source.
  std::vector<Position> Sites;
  /// Of all its sites, but not of their positions.
  uint64_t SequenceHash = 0;
  /// Of its arithmetic, which is the same on all boards, with the positions.
  uint64_t OutlineHash = 0;
  /// How many calls it has of each function.
  std::map<std::string, unsigned> Calls;
};

/// One call: the function that makes it, and which of that function's calls of
/// the callee it is.
struct Frame {
  unsigned Caller = 0;
  unsigned Ordinal = 0;

  auto operator<=>(const Frame &) const = default;
};

/// A site in a calling context.
struct Place {
  unsigned Function = 0;
  unsigned Site = 0;
  /// From the innermost call outwards, as far as there is only one.
  std::vector<Frame> Context;
  /// Whether a caller's constant has taken the place of an operand.
  bool GainedConstant = false;
};

class Sites {
public:
  explicit Sites(const Program &Whole);

  llvm::ArrayRef<SourceFunction> functions() const { return Functions; }
  /// Remembers the debug locations, before a pass that drops those of the
  /// instructions that it hoists.
  void keepLocations();
  /// Arithmetic that is made, or given other operands, between these two calls
  /// is no site any more.
  void keepOperands();
  void forgetRewritten();
  /// For a real instruction or parameter, or a store of a real.
  std::optional<Place> placeOf(const llvm::Value &V) const;
  const llvm::DILocation *locationOf(const llvm::Instruction &I) const;

private:
  friend class SiteFinder;

  /// What a discriminator stands for.
  struct Tag {
    unsigned Function = 0;
    std::optional<unsigned> Site;
    std::optional<unsigned> CallOrdinal;
    unsigned Constants = 0;
  };
  /// A replaced instruction is not the one that replaces it.
  struct NoFollowing : llvm::ValueMapConfig<const llvm::Value *> {
    enum : uint8_t { FollowRAUW = false };
  };
  using FunctionKey = std::tuple<std::string, std::string, unsigned>;

  static FunctionKey keyOf(const llvm::DISubprogram &Source);
  const Tag *tagOf(const llvm::DILocation *Where) const;
  std::vector<Frame> contextOf(const llvm::DILocation *InlinedAt,
                               const llvm::Function *In) const;

  const Program &Whole;
  std::vector<SourceFunction> Functions;
  std::map<FunctionKey, unsigned> Numbers;
  std::vector<Tag> Tags;
  llvm::ValueMap<const llvm::Value *, const llvm::DILocation *, NoFollowing>
      Kept;
  llvm::ValueMap<const llvm::Value *, llvm::SmallVector<llvm::WeakVH, 2>,
                 NoFollowing>
      Operands;
};

} // namespace taffo

#endif // TAFFO_PROFILE_SITES_H
