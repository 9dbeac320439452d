#include "program/Hardware.h"
#include "program/Failure.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace taffo::run {

/// Reads a number in [Low, High]; one that may be zero may also be missing.
static bool readNumber(const json::Object &From, StringLiteral Key,
                       uint32_t Low, uint32_t High, uint32_t &Result,
                       json::Path Where) {
  int64_t Number = From.getInteger(Key).value_or(From.get(Key) ? -1 : 0);
  if (Number < Low || Number > High) {
    Where.field(Key).report("a number is missing or out of range");
    return false;
  }
  Result = static_cast<uint32_t>(Number);
  return true;
}

static bool readMemory(const json::Object &Core, StringLiteral Name,
                       MemoryRange &Range, json::Path CorePath) {
  json::Path AllPath = CorePath.field("memories");
  json::Path Where = AllPath.field(Name);
  const json::Object *All = Core.getObject("memories");
  const json::Object *Memory = All ? All->getObject(Name) : nullptr;
  if (!Memory) {
    Where.report("a memory is missing");
    return false;
  }
  return readNumber(*Memory, "origin", 0, UINT32_MAX, Range.Origin, Where) &&
         readNumber(*Memory, "bytes", 1, UINT32_MAX - Range.Origin, Range.Bytes,
                    Where) &&
         readNumber(*Memory, "waitStates", 0, 100000, Range.WaitStates,
                    Where) &&
         readNumber(*Memory, "cacheLines", 0, 4096, Range.CacheLines, Where);
}

static bool readCore(const json::Object &Core, Hardware &Board,
                     json::Path Where) {
  auto Model = StringSwitch<std::optional<CoreModel>>(
                   Core.getString("timing").value_or(""))
                   .Case("cv32e40p", CoreModel::Cv32e40p)
                   .Case("ri5cy", CoreModel::Ri5cy)
                   .Case("cortex-m0plus", CoreModel::CortexM0Plus)
                   .Case("cortex-m3", CoreModel::CortexM3)
                   .Case("cortex-m4", CoreModel::CortexM4)
                   .Default(std::nullopt);
  if (!Model) {
    Where.field("timing").report("unknown timing model");
    return false;
  }
  Board.Model = *Model;
  if (!readNumber(Core, "clockHz", 1, UINT32_MAX, Board.ClockHz, Where))
    return false;
  if (!Board.IsCluster)
    return readMemory(Core, "flash", Board.Flash, Where) &&
           readMemory(Core, "ram", Board.Ram, Where);
  return readNumber(Core, "cores", 1, 16, Board.Cores, Where) &&
         readMemory(Core, "l1", Board.L1, Where) &&
         readMemory(Core, "l2", Board.L2, Where) &&
         readMemory(Core, "l3", Board.L3, Where);
}

Expected<Hardware> Hardware::fromProfile(StringRef Json) {
  // The parser recurses, and a real profile has a few dozen brackets.
  if (Json.count('{') + Json.count('[') > 1000)
    return failure("too many nested values");
  Expected<json::Value> Profile = json::parse(Json.rtrim('\0'));
  if (!Profile)
    return Profile.takeError();
  const json::Object *Top = Profile->getAsObject();
  if (!Top)
    return failure("expected an object");

  Hardware Board;
  Board.Name = Top->getString("name").value_or("");
  Board.IsCluster = Top->getObject("accelerator") != nullptr;
  StringRef Key = Board.IsCluster ? "accelerator" : "main";
  const json::Object *Core = Top->getObject(Key);
  if (!Core)
    return failure("'main' is missing");
  json::Path::Root Root(Key);
  if (!readCore(*Core, Board, Root))
    return Root.getError();
  return Board;
}

} // namespace taffo::run
