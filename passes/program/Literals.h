// The real constants of a program as Clang leaves them. Any other constant that
// turns up later was folded from these, with roundings that can't be seen.

#ifndef TAFFO_PROGRAM_LITERALS_H
#define TAFFO_PROGRAM_LITERALS_H

#include "llvm/ADT/DenseSet.h"

namespace llvm {
class Constant;
class Module;
} // namespace llvm

namespace taffo {

class Literals {
public:
  void addFrom(const llvm::Module &Code);
  /// Whether \p X, or its negative, is one of them.
  bool contains(double X) const;
  /// Whether the program computes in double with what was a float.
  bool widensFloats() const { return WidensFloats; }
  /// Looks for sums of computed constants that cancel, before they are folded.
  void findCancellations(llvm::Module &Code);
  /// The largest relative error that one of them leaves; infinite for a zero.
  double cancelledShare() const { return CancelledShare; }

private:
  void add(const llvm::Constant &Value);

  llvm::DenseSet<uint64_t> Magnitudes;
  bool WidensFloats = false;
  double CancelledShare = 0;
};

} // namespace taffo

#endif // TAFFO_PROGRAM_LITERALS_H
