#include "hero/Trace.h"
#include "machine/Run.h"
#include "program/Failure.h"
#include "program/JsonFile.h"

using namespace llvm;

namespace taffo::run {

void Trace::add(unsigned Track, StringRef Name, uint64_t Begin, uint64_t End,
                uint32_t Bytes) {
  constexpr size_t MaxSpans = 1000000;
  if (!IsEnabled || End <= Begin)
    return;
  Spans.push_back({Name, Begin, End, Track, Bytes});
  if (Spans.size() == MaxSpans) {
    IsEnabled = false;
    report("warning", text("the trace ends after {0} events", MaxSpans));
  }
}

static json::Object trackName(unsigned Track, std::string Name) {
  return json::Object{{"ph", "M"},
                      {"name", "thread_name"},
                      {"pid", 1},
                      {"tid", Track},
                      {"args", json::Object{{"name", std::move(Name)}}}};
}

Error Trace::write(const std::string &Path, const Hardware &Board) const {
  auto Microseconds = [&](uint64_t Cycles) {
    return static_cast<double>(Cycles) * 1e6 / Board.ClockHz;
  };
  return writeJsonFile(Path, 0, [&](json::OStream &Json) {
    Json.attribute("displayTimeUnit", "ns");
    Json.attributeArray("traceEvents", [&] {
      for (unsigned Id = 0; Id != Board.Cores; ++Id)
        Json.value(trackName(Id, text("core {0}", Id)));
      Json.value(trackName(DmaTrack, "DMA"));
      for (const Span &Each : Spans) {
        json::Object Details{{"cycles", Each.End - Each.Begin}};
        if (Each.Bytes)
          Details["bytes"] = Each.Bytes;
        Json.value(json::Object{{"ph", "X"},
                                {"name", json::isUTF8(Each.Name)
                                             ? Each.Name.str()
                                             : json::fixUTF8(Each.Name)},
                                {"pid", 1},
                                {"tid", Each.Track},
                                {"ts", Microseconds(Each.Begin)},
                                {"dur", Microseconds(Each.End - Each.Begin)},
                                {"args", std::move(Details)}});
      }
    });
  });
}

} // namespace taffo::run
