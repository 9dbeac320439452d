#include "tables/TableMark.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Metadata.h"

using namespace llvm;

namespace taffo {

static constexpr StringLiteral MarkKind = "taffo.table";

void markTable(GlobalVariable &Table, const TableMark &Mark) {
  LLVMContext &Context = Table.getContext();
  Constant *Error = ConstantFP::get(Context, APFloat(Mark.Error));
  Table.setMetadata(MarkKind,
                    MDNode::get(Context, {MDString::get(Context, Mark.Function),
                                          ConstantAsMetadata::get(Error)}));
}

std::optional<TableMark> markOf(const GlobalVariable &Global) {
  MDNode *Note = Global.getMetadata(MarkKind);
  if (!Note)
    return std::nullopt;
  return TableMark{cast<MDString>(Note->getOperand(0))->getString().str(),
                   mdconst::extract<ConstantFP>(Note->getOperand(1))
                       ->getValueAPF()
                       .convertToDouble()};
}

} // namespace taffo
