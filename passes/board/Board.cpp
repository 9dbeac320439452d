// Turns a resolved profile into a Board, and refuses what no single key shows
// to be wrong: missing parts and impossible combinations.

#include "board/Json.h"
#include "board/Profile.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace taffo {
namespace {

/// A part of the profile that knows its key. Like the JSON library, it reports
/// by throwing; parseBoard turns both kinds into an Error.
struct Section {
  const Json &Value;
  std::string Path;

  [[noreturn]] void fail(const std::string &Key, const Twine &Message) const {
    throw std::runtime_error((Path + Key + ": " + Message).str());
  }

  Section operator[](const std::string &Key) const {
    if (!Value.contains(Key))
      fail(Key, "missing; add it, or extend a board that has it");
    return {Value[Key], Path + Key + "."};
  }

  template <typename T> T get(const std::string &Key) const {
    return (*this)[Key].Value.get<T>();
  }
};

FloatCosts readFloatCosts(const Section &Table) {
  return {Table.get<double>("add"),     Table.get<double>("multiply"),
          Table.get<double>("divide"),  Table.get<double>("sqrt"),
          Table.get<double>("compare"), Table.get<double>("convert"),
          Table.get<double>("math")};
}

Costs readCosts(const Section &Table, const Section &Variant) {
  return {Table.get<double>("alu"),          Table.get<double>("load"),
          Table.get<double>("branch"),       Table.get<double>("multiply"),
          Table.get<double>("multiplyHigh"), Table.get<double>("multiplyWide"),
          Table.get<double>("divide"),       Table.get<double>("leadingZeros"),
          readFloatCosts(Variant["float"]),  readFloatCosts(Variant["double"])};
}

std::map<std::string, MemoryRegion> readMemories(const Section &Memories,
                                                 ArrayRef<const char *> Names) {
  std::map<std::string, MemoryRegion> Regions;
  for (const char *Name : Names) {
    Section Part = Memories[Name];
    MemoryRegion New{Part.get<uint64_t>("origin"), Part.get<uint64_t>("bytes"),
                     Part.Value.value("waitStates", 0U)};
    if (New.Bytes == 0 || !isUInt<32>(New.Origin + New.Bytes - 1))
      Memories.fail(Name, "must be non-empty and end below 4 GiB");
    for (const auto &[OtherName, Other] : Regions)
      if (New.Origin < Other.Origin + Other.Bytes &&
          Other.Origin < New.Origin + New.Bytes)
        Memories.fail(Name, "overlaps " + OtherName + "; move or shrink one");
    Regions[Name] = New;
  }
  for (const auto &Member : Memories.Value.items())
    if (!Regions.contains(Member.key()))
      Memories.fail(Member.key(), "this kind of core has no such memory");
  return Regions;
}

void readBareMetal(Core &Result, const Section &Part, const Section &Variant,
                   bool IsAccelerator) {
  Result.Toolchain = Part.get<std::string>("toolchain");
  Result.Multilib = Variant.get<std::string>("multilib");
  Result.Runtime = Variant.get<std::string>("runtime");
  Result.Timing = Part.get<std::string>("timing");
  Result.ClockHz = Part.get<unsigned>("clockHz");
  Result.StackBytes = Part.get<uint64_t>("stackBytes");
  Result.Memories = IsAccelerator
                        ? readMemories(Part["memories"], {"l1", "l2", "l3"})
                        : readMemories(Part["memories"], {"flash", "ram"});
  // The cluster's peripherals and runtime assume HERO's memory map.
  for (auto [Name, Origin] :
       {std::pair{"l1", 0x10000000U}, {"l2", 0x1C000000U}, {"l3", 0x80000000U}})
    if (IsAccelerator && Result.Memories[Name].Origin != Origin)
      Part["memories"][Name].fail("origin",
                                  "is fixed at 0x" + utohexstr(Origin));
  const char *StackHome = IsAccelerator ? "l1" : "ram";
  if (Result.StackBytes * Result.Count >= Result.Memories[StackHome].Bytes)
    Part.fail("stackBytes", Twine("leaves nothing of ") + StackHome +
                                "; lower it, or enlarge the memory");
  if (StringRef(Result.Timing).starts_with("cortex") !=
      Triple(Result.Triple).isThumb())
    Part.fail("timing", "doesn't model a core of triple " + Result.Triple);
}

Core readCore(const Section &Part, const std::string &Fpu, bool IsAccelerator) {
  if (!Part.Value.contains(Fpu))
    Part.fail(Fpu, "missing, so this core can't have fpu=" + Fpu +
                       "; change fpu, or describe that variant");
  Section Variant = Part[Fpu];
  Core Result;
  Result.Triple = StringRef(Part.get<std::string>("triple")).lower();
  Result.Runtime = Result.Triple == "native" ? "host" : Result.Triple;
  Result.Triple = Result.Triple == "native" ? sys::getDefaultTargetTriple()
                                            : Triple::normalize(Result.Triple);
  if (Triple(Result.Triple).getArch() == Triple::UnknownArch)
    Part.fail("triple", "'" + Result.Triple + "' names no known processor");
  Result.RegisterBits = Part.Value.value("registerBits", 32U);
  Result.Registers = Part.get<unsigned>("registers");
  Result.LoopCodeBytes = Part.get<unsigned>("loopCodeBytes");
  Result.Cycles = readCosts(Part["costs"], Variant);
  Json Units = Variant.Value.value("units", Json::array());
  Result.HasFloatUnit = count(Units, "float") > 0;
  Result.HasDoubleUnit = count(Units, "double") > 0;
  Result.Flags = Variant.Value.value("flags", Result.Flags);
  Result.Count = Part.Value.value("cores", 1U);
  if (Result.Count > 1 && !IsAccelerator)
    Part.fail("cores", "only an accelerator has several");
  if (IsAccelerator || Part.Value.contains("toolchain"))
    readBareMetal(Result, Part, Variant, IsAccelerator);
  return Result;
}

void readSettings(Board &Result, const Section &Root) {
  if (const Json &Bits = Root["maxBits"].Value; Bits != "auto")
    Result.MaxBits = Bits;
  if (const Json &Bits = Root["precision"].Value; Bits != "auto")
    Result.Precision = Bits.get<int>();
  // Short variables are the user's consent to their steps.
  Result.GuardsUnderflow =
      Root["underflow"].Value == "float" && Result.MaxBits >= 32;
  Result.ScrambleEstimates = Root.Value.value("scrambleEstimates", 0U);
  Result.ForceFallback = Root.Value.value("forceFallback", 0U);
  Result.Headroom = Root.Value.value("headroom", Result.Headroom);
  Result.VerifyRanges = Root.get<bool>("verifyRanges");
  const Json &Dma = Root["dma"].Value;
  Result.Dma = Dma == "async"  ? DmaMode::Async
               : Dma == "sync" ? DmaMode::Sync
                               : DmaMode::Off;
  const Json &Overflow = Root["overflow"].Value;
  Result.Overflow = Overflow == "float"      ? OverflowMode::Float
                    : Overflow == "trap"     ? OverflowMode::Trap
                    : Overflow == "saturate" ? OverflowMode::Saturate
                                             : OverflowMode::Unchecked;
  if (const Json &Entries = Root["lutEntries"].Value; Entries != "auto")
    Result.LutEntries = Entries == "off" ? 0 : Entries.get<unsigned>();
  Json MaxError = Root.Value.value("maxError", Json::object());
  if (MaxError.is_number())
    Result.MaxError[""] = MaxError;
  else
    MaxError.get_to(Result.MaxError);
}

Board readBoard(const Section &Root) {
  Board Result;
  Result.Name = Root.get<std::string>("name");
  Result.Description = Root.Value.value("description", "");
  readSettings(Result, Root);
  auto Fpu = Root.get<std::string>("fpu");
  bool Offloads = Root.Value.contains("accelerator");
  Result.Main = readCore(Root["main"], Offloads ? "hard" : Fpu, false);
  if (!Offloads)
    return Result;
  if (Result.Main.isBareMetal())
    Root.fail("accelerator", "needs a main core that runs Linux");
  Result.Accelerator = readCore(Root["accelerator"], Fpu, true);
  return Result;
}

} // namespace

Expected<Board> parseBoard(StringRef Resolved) {
  Expected<Json> Profile = parseJson(Resolved);
  if (!Profile)
    return Profile.takeError();
  try {
    Board Result = readBoard({*Profile, ""});
    Result.Resolved = Resolved;
    return Result;
  } catch (const std::exception &Problem) {
    return createStringError(Twine(Problem.what()));
  }
}

} // namespace taffo
