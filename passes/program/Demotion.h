// Turns arithmetic in double into arithmetic in float, on trial. Every rounding
// that this adds is a cast in the code, so that error bounds see it.

#ifndef TAFFO_PROGRAM_DEMOTION_H
#define TAFFO_PROGRAM_DEMOTION_H

#include "llvm/IR/InstrTypes.h"

namespace taffo {

class Demotion {
public:
  /// Whether \p I computes a double in a way that float has too.
  static bool applies(const llvm::Instruction &I);

  /// Memory, parameters and results keep their types.
  explicit Demotion(llvm::ArrayRef<llvm::Instruction *> Chosen);
  /// Puts back the very instructions and uses that there were.
  void undo();

private:
  void replace(llvm::Use &Operand, llvm::Value *New);
  void narrow(llvm::Use &Operand);

  std::vector<std::pair<llvm::Instruction *, llvm::FunctionType *>> Retyped;
  std::vector<std::pair<llvm::Use *, llvm::Value *>> Replaced;
  std::vector<llvm::Instruction *> Casts;
  llvm::DenseMap<const llvm::Value *, llvm::Instruction *> Narrowed;
};

} // namespace taffo

#endif // TAFFO_PROGRAM_DEMOTION_H
