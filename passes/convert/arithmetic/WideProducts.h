// Keeps a product of two 32-bit words one multiply on a 32-bit core.
//
// The optimizer hoists a factor's extension out of a loop, or carries it round
// one in 64 bits. Instruction selection sees one block at a time, and would
// then multiply all 64 bits. So, last of all, each factor is extended again
// next to its product.

#ifndef TAFFO_CONVERT_ARITHMETIC_WIDEPRODUCTS_H
#define TAFFO_CONVERT_ARITHMETIC_WIDEPRODUCTS_H

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace taffo {

/// Adds that step to the end of the standard pipelines.
void keepWideProductsShort(llvm::PassBuilder &Passes);

} // namespace taffo

#endif // TAFFO_CONVERT_ARITHMETIC_WIDEPRODUCTS_H
