#include "tables/Placement.h"

#include "tables/L1Budget.h"
#include "tables/TableMark.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace taffo {
namespace {

/// A core stalls this long for each word of L2.
constexpr double L2LoadCycles = 17;
/// With less than this, L1 holds no useful set of tables.
constexpr uint64_t LeastUsefulBytes = 1024;
/// Leaves room for several tables of the widest rows.
constexpr uint64_t BytesPerRowGranted = 64;

uint64_t bytesOf(const GlobalVariable &Table) {
  return Table.getDataLayout().getTypeAllocSize(Table.getValueType());
}

} // namespace

Core withRoomForTables(Module &Device, Core Accelerator) {
  uint64_t Spare = spareL1Bytes(Device, Accelerator);
  if (Spare < LeastUsefulBytes)
    Accelerator.Cycles.TableLoad = L2LoadCycles;
  else
    Accelerator.TableRows = Spare / BytesPerRowGranted + 1;
  return Accelerator;
}

std::vector<TableReport> placeTables(Module &Code, const Board &Profile,
                                     bool OnAccelerator) {
  SmallVector<std::pair<GlobalVariable *, TableMark>> Tables;
  for (GlobalVariable &Global : Code.globals())
    if (std::optional<TableMark> Mark = markOf(Global);
        Mark && !Global.use_empty())
      Tables.emplace_back(&Global, *Mark);
  // Small ones first, so that the most get a place.
  sort(Tables, [](const auto &A, const auto &B) {
    return std::pair(bytesOf(*A.first), A.first->getName()) <
           std::pair(bytesOf(*B.first), B.first->getName());
  });

  bool HasL1 = OnAccelerator && Profile.Accelerator && !Tables.empty();
  uint64_t Spare = HasL1 ? spareL1Bytes(Code, *Profile.Accelerator) : 0;
  std::vector<TableReport> Reports;
  for (auto &[Table, Mark] : Tables) {
    TableReport Entry{
        Mark.Function,
        static_cast<unsigned>(Table->getValueType()->getArrayNumElements()),
        static_cast<unsigned>(bytesOf(*Table)),
        OnAccelerator                ? "L2"
        : Profile.Main.isBareMetal() ? "flash"
                                     : "memory",
        Mark.Error};
    if (uint64_t Needed = alignTo(Entry.Bytes, 8); Needed <= Spare) {
      Spare -= Needed;
      // A section of their own, since the user's L1 data is writable.
      Table->setSection(std::string(L1Section) + ".tables");
      Entry.Place = "L1";
    }
    Reports.push_back(std::move(Entry));
  }
  return Reports;
}

} // namespace taffo
