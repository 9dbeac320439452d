// How a converted number is held between regions, where it may be a float.
//
// In memory it is one word, which may be an escape (runtime/tuned/Escape.h). In
// registers it has a second value beside it, which is zero on the usual path
// and otherwise the complement of the float's bits.

#ifndef TAFFO_CONVERT_BOXES_H
#define TAFFO_CONVERT_BOXES_H

#include "convert/Arithmetic.h"
#include "plan/Plan.h"

namespace taffo {

/// The values that stand for one real.
using Pieces = llvm::SmallVector<llvm::Value *, 3>;

class BoxLayout {
public:
  /// For the converted node \p Id, in registers or in its cell.
  static BoxLayout inRegisters(const Graph &Flow, const Plan &Chosen,
                               NodeId Id);
  static BoxLayout inMemory(const Graph &Flow, const Plan &Chosen, NodeId Id);

  llvm::SmallVector<llvm::Type *, 3> types() const;
  bool mayEscape() const { return MayEscape; }

  Pieces pack(llvm::IRBuilderBase &Builder, Number X) const;
  /// Meaningless unless isFixed().
  Number unpack(llvm::IRBuilderBase &Builder, const Pieces &Box,
                Interval Range) const;
  llvm::Value *isFixed(llvm::IRBuilderBase &Builder, const Pieces &Box) const;
  /// The box that holds \p Float as it is.
  Pieces escape(llvm::IRBuilderBase &Builder, llvm::Value *Float) const;
  llvm::Value *unescape(llvm::IRBuilderBase &Builder, const Pieces &Box) const;

  /// Tells layouts apart in the name of a function.
  std::string str() const;

  llvm::Type *Real;
  Format Form;

private:
  BoxLayout(llvm::Type *Real, Format Form, bool IsWord, bool MayEscape)
      : Real(Real), Form(Form), IsWord(IsWord), MayEscape(MayEscape) {}
  llvm::IntegerType *bitsType() const;

  bool IsWord;
  bool MayEscape;
};

/// Several values as one, for a call or a return, and back.
llvm::Type *joinedType(llvm::ArrayRef<llvm::Type *> Types);
llvm::Value *join(llvm::IRBuilderBase &Builder, const Pieces &All);
Pieces split(llvm::IRBuilderBase &Builder, llvm::Value *Joined);

/// Calls a function of runtime/tuned/Fallback.h that touches no memory.
llvm::Value *callRuntime(llvm::IRBuilderBase &Builder, const llvm::Twine &Name,
                         llvm::ArrayRef<llvm::Value *> Arguments);

} // namespace taffo

#endif // TAFFO_CONVERT_BOXES_H
