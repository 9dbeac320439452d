// The JSON report. docs/reports.md defines its keys.

#include "report/Render.h"

#include "llvm/Support/JSON.h"

#include <cmath>

using namespace llvm;

namespace taffo {

/// JSON has no infinity and no NaN.
static json::Value number(std::optional<double> Value) {
  if (Value && std::isfinite(*Value))
    return *Value;
  return nullptr;
}

/// File names and annotations are bytes, but JSON must be UTF-8.
static json::Value text(const std::string &Text) {
  return json::isUTF8(Text) ? Text : json::fixUTF8(Text);
}

static json::Value textOrNull(const std::string &Text) {
  return Text.empty() ? nullptr : text(Text);
}

static json::Value toJson(const Format &Form) {
  if (!Form.isFixed())
    return json::Object{{"kind", Form.isIeee() ? "float" : "scaled"}};
  return json::Object{{"kind", "fixed"},
                      {"signed", Form.Signed},
                      {"bits", Form.Bits},
                      {"fraction", Form.Fraction}};
}

static json::Value toJson(const VariableReport &V) {
  return json::Object{
      {"name", text(V.Name)},
      {"function", textOrNull(V.Function)},
      {"file", text(V.File)},
      {"line", V.Line},
      {"annotated", V.Annotated},
      {"range", json::Object{{"min", number(V.Range.lo())},
                             {"max", number(V.Range.hi())},
                             {"mayBeNaN", V.Range.mayBeNaN()},
                             {"status", rangeStatus(V)}}},
      {"typicalMagnitude", number(V.TypicalMagnitude)},
      {"converted", !V.Form.isIeee()},
      {"format", toJson(V.Form)},
      {"narrowedBits", V.NarrowedBits ? json::Value(V.NarrowedBits) : nullptr},
      {"floatCycles", number(V.FloatCycles)},
      {"reason", textOrNull(V.Reason)},
      {"remedy", textOrNull(V.Remedy)}};
}

static json::Object toJson(const SourceNote &Note) {
  return json::Object{{"file", text(Note.File)},
                      {"line", Note.Line},
                      {"what", text(Note.Text)}};
}

static json::Value toJson(const TargetReport &Target) {
  json::Array Sources;
  for (const ErrorSource &Source : Target.Sources) {
    json::Object Each = toJson(Source.Note);
    Each["error"] = number(Source.Error);
    Sources.push_back(std::move(Each));
  }
  return json::Object{{"name", text(Target.Name)},
                      {"errorBound", number(Target.ErrorBound)},
                      {"maxError", number(Target.Budget)},
                      {"contributors", std::move(Sources)}};
}

static json::Value toJson(const TableReport &Table) {
  return json::Object{{"function", text(Table.Function)},
                      {"entries", Table.Entries},
                      {"bytes", Table.Bytes},
                      {"place", text(Table.Place)},
                      {"error", number(Table.Error)}};
}

static json::Value toJson(const CoverageReport &Coverage) {
  json::Array Lines;
  for (const auto &[File, Line] : Coverage.Unreached)
    Lines.push_back(json::Object{{"file", text(File)}, {"line", Line}});
  return json::Object{{"operations", Coverage.Operations},
                      {"reached", Coverage.Reached},
                      {"unreached", std::move(Lines)}};
}

static json::Value toJson(const FunctionReport &Function) {
  return json::Object{{"name", text(Function.Name)},
                      {"floatCycles", number(Function.FloatCycles)},
                      {"tunedCycles", number(Function.TunedCycles)}};
}

void renderJson(const Report &R, raw_ostream &OS) {
  json::OStream Out(OS, 2);
  Out.object([&] {
    Out.attribute("board", text(R.BoardName));
    Out.attribute("note", PrecisionNote);
    Out.attribute("predicted",
                  json::Object{{"floatCycles", number(R.FloatCycles)},
                               {"tunedCycles", number(R.TunedCycles)},
                               {"speedup", number(predictedSpeedup(R))}});
    if (R.Coverage)
      Out.attribute("coverage", toJson(*R.Coverage));
    Out.attributeArray("functions", [&] {
      for (const FunctionReport &Function : R.Functions)
        Out.value(toJson(Function));
    });
    Out.attributeArray("targets", [&] {
      for (const TargetReport &Target : R.Targets)
        Out.value(toJson(Target));
    });
    Out.attributeArray("flips", [&] {
      for (const SourceNote &Flip : R.Flips)
        Out.value(toJson(Flip));
    });
    Out.attributeArray("fallbacks", [&] {
      for (const FallbackReport &Copy : R.Fallbacks)
        Out.value(json::Object{{"file", json::fixUTF8(Copy.File)},
                               {"line", Copy.Line},
                               {"cycles", Copy.Cycles},
                               {"stackBytes", Copy.StackBytes}});
    });
    Out.attributeArray("l1", [&] {
      for (const MemoryUse &Use : R.L1)
        Out.value(json::Object{{"use", Use.Name}, {"bytes", Use.Bytes}});
    });
    Out.attributeArray("variables", [&] {
      for (const VariableReport *Variable : inSourceOrder(R))
        Out.value(toJson(*Variable));
    });
    Out.attributeArray("tables", [&] {
      for (const TableReport &Table : R.Tables)
        Out.value(toJson(Table));
    });
  });
  OS << "\n";
}

} // namespace taffo
