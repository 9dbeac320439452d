// A program's annotations, and the marks that stand for them in its code.
//
// Clang's own annotation calls keep variables in memory. They are replaced by
// marks, which inlining and cloning copy along with the code:
//   taffo.object(address, part)   the variable or field at this address
//   taffo.pointer(pointer, part)  what a pointer variable points to
//   taffo.value(x, part, life)    the real x as it is assigned; returns x
//   taffo.stored(x, part)       the real x as it is stored in memory; returns x
//   taffo.integer(n, part)        the integer n as it is assigned

#ifndef TAFFO_ANNOTATIONS_SEEDS_H
#define TAFFO_ANNOTATIONS_SEEDS_H

#include "annotations/Annotation.h"
#include "program/Program.h"

#include "llvm/IR/Instructions.h"

#include <deque>

namespace taffo {

/// One annotation in the source.
struct Seed {
  std::string File;
  unsigned Line = 0;
  std::string Function;
  std::optional<std::string> Target;
  /// The other two are not in the source.
  enum Kind : uint8_t { Annotation, Profile, Guess } Is = Annotation;
  bool IsParameter = false;
  /// Whether a value outside its range goes unreported, although it is in the
  /// source.
  bool IsSilent = false;
};

/// An annotated variable, or a member of one, matched with its type.
struct Part {
  enum Kind : uint8_t {
    /// Every number in Bytes bytes, and all that pointers among them reach.
    Numbers,
    /// Members at their offsets.
    Record,
    /// Members[0], repeated.
    Array,
    /// A pointer to one or more of Members[0].
    Pointer,
  };

  Kind Is = Numbers;
  unsigned Id = 0;
  const Seed *Origin = nullptr;
  std::string Name;
  int64_t Offset = 0;
  /// Zero if it is known only at run time.
  int64_t Bytes = 0;
  /// The size of what it points to, if it is a pointer to a known type.
  int64_t PointeeBytes = 0;
  /// Whether its numbers are all integers, and if so unsigned ones.
  bool IsInteger = false;
  bool IsUnsigned = false;
  Facts Says;
  std::vector<const Part *> Members;
  /// The same without its range and its type, for memory that it shares.
  const Part *Bare = nullptr;
};

struct Mark {
  enum Kind : uint8_t { Object, Pointer, Value, Stored, Integer };

  Kind Is;
  const Part *Of;
  /// Shared by the assignments to one variable that may read its earlier
  /// contents; zero for a variable that is assigned once.
  unsigned Life;
};

class Seeds {
public:
  /// Checks the annotations of \p Whole and replaces them by marks.
  static llvm::Expected<Seeds> read(Program &Whole);

  bool empty() const { return Sources.empty(); }
  const std::deque<Seed> &sources() const { return Sources; }
  const std::deque<Part> &parts() const { return Parts; }
  std::optional<Mark> markOf(const llvm::Value &V) const;

  /// The marked globals. They stay as they are until removeMarks().
  llvm::SmallVector<std::pair<llvm::GlobalVariable *, const Part *>>
  globals(llvm::Module &Code) const;

  /// Moves the marks from variables that could live in registers to the values
  /// that are assigned to them.
  void markValues(Program &Whole);

  /// A part for reals that always stay in \p Range.
  const Part &addFinalRange(Seed Origin, std::string Name, Interval Range);
  /// Replaces the range that was annotated, before the program is simplified.
  void setRange(const Part &Of, Interval Range, double Share) {
    Parts[Of.Id].Says.Range = Range;
    Parts[Of.Id].Says.Share = Share;
  }
  /// Keeps all annotations from being reported as false.
  void silence() {
    for (Seed &Each : Sources)
      Each.IsSilent = true;
  }

private:
  friend class SeedReader;

  std::deque<Seed> Sources;
  std::deque<Part> Parts;
  unsigned Lives = 0;
};

/// Inserts a mark before \p Before, and returns it.
llvm::CallInst *insertMark(Mark New, llvm::Value *Marked,
                           llvm::Instruction *Before);
void markGlobals(
    llvm::Module &Code,
    llvm::ArrayRef<std::pair<llvm::GlobalVariable *, const Part *>> Globals);
/// Marks the value of \p Store, for the store and for the later uses that LLVM
/// has given that value in place of a load.
void markStoredValue(Mark New, llvm::StoreInst &Store,
                     const llvm::DominatorTree &Tree);
/// Lets LLVM move accesses past the marks on objects, once those have served to
/// keep the variables in memory.
void weakenMarks(Program &Whole);
void removeMarks(Program &Whole);

} // namespace taffo

#endif // TAFFO_ANNOTATIONS_SEEDS_H
