#include "machine/Meter.h"
#include "program/JsonFile.h"

using namespace llvm;

namespace taffo::run {

void Meter::start(Core &Which) {
  if (std::exchange(Which.IsMeasured, true))
    return;
  ++MeasuredCores;
  setL1Use(L1Bytes);
  Which.MeasuredSince = Which.Clock;
  Which.DoneBefore = Which.Done;
  Which.Profiled = Which.wakingCycles();
}

void Meter::stop(Core &Which) {
  if (!std::exchange(Which.IsMeasured, false))
    return;
  if (Profiles)
    chargeCurrentFunction(Which);
  --MeasuredCores;
  Which.MeasuredCall = {};
  Spans.emplace_back(Which.MeasuredSince, Which.Clock);
  const Counts &Now = Which.Done, &Before = Which.DoneBefore;
  Total.Instructions += Now.Instructions - Before.Instructions;
  Total.SoftFloatCalls += Now.SoftFloatCalls - Before.SoftFloatCalls;
  Total.Fallbacks += Now.Fallbacks - Before.Fallbacks;
  Total.DmaBytes += Now.DmaBytes - Before.DmaBytes;
}

void Meter::setL1Use(uint64_t Bytes) {
  L1Bytes = Bytes;
  if (MeasuredCores)
    L1PeakBytes = std::max(L1PeakBytes, Bytes);
}

void Meter::settle() {
  sort(Spans);
  uint64_t Covered = 0;
  for (auto [Begin, End] : Spans) {
    Cycles += End - std::min(End, std::max(Begin, Covered));
    Covered = std::max(Covered, End);
  }
  Spans.clear();
}

void Meter::chargeCurrentFunction(Core &Which) {
  uint64_t Now = Which.wakingCycles();
  Profile[Which.Current->Function].Cycles +=
      Now - std::exchange(Which.Profiled, Now);
}

Error Meter::writeStatistics(const std::string &Path) {
  return writeJsonFile(Path, 2, [&](json::OStream &Json) {
    Json.attribute("cycles", cycles());
    Json.attribute("instructions", Total.Instructions);
    Json.attribute("softFloatCalls", Total.SoftFloatCalls);
    Json.attribute("fallbacks", Total.Fallbacks);
    Json.attribute("dmaBytes", Total.DmaBytes);
    Json.attribute("l1PeakBytes", L1PeakBytes);
    Json.attribute("offloads", Offloads);
  });
}

void Meter::printProfile(raw_ostream &Out) const {
  std::vector<std::pair<std::string, Spent>> Rows;
  uint64_t All = 0;
  for (const auto &[Function, Cost] : Profile) {
    Rows.emplace_back(Function ? Function->readableName() : "(unnamed code)",
                      Cost);
    All += Cost.Cycles;
  }
  sort(Rows, [](const auto &A, const auto &B) {
    return std::tie(B.second.Cycles, A.first) <
           std::tie(A.second.Cycles, B.first);
  });
  const char *Row = "{0,14} {1,7:P1} {2,11}  {3}\n";
  Out << "        cycles   share       calls  function\n";
  for (const auto &[Name, Cost] : Rows)
    if (Cost.Cycles)
      Out << text(Row, Cost.Cycles,
                  static_cast<double>(Cost.Cycles) / static_cast<double>(All),
                  Cost.Calls, Name);
}

} // namespace taffo::run
