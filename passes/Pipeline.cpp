#include "Pipeline.h"

llvm::Expected<taffo::Report> taffo::tune(Side, Side, const Board &Profile,
                                          const TuneOptions &) {
  Report Result;
  Result.BoardName = Profile.Name;
  return Result;
}
