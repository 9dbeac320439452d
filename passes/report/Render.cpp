#include "report/Render.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <tuple>

namespace taffo {

std::vector<const VariableReport *> inSourceOrder(const Report &R) {
  std::vector<const VariableReport *> Sorted;
  Sorted.reserve(R.Variables.size());
  for (const VariableReport &Variable : R.Variables)
    Sorted.push_back(&Variable);
  std::ranges::sort(Sorted, {}, [](const VariableReport *V) {
    return std::tuple_cat(std::tie(V->File, V->Line, V->Name, V->Function),
                          std::tuple(V));
  });
  return Sorted;
}

const char *rangeStatus(const VariableReport &Variable) {
  if (Variable.Checked)
    return "checked";
  return Variable.Range.isFinite() ? "proven" : "unbounded";
}

std::optional<double> predictedSpeedup(const Report &R) {
  if (R.FloatCycles <= 0 || R.TunedCycles <= 0)
    return std::nullopt;
  double Ratio = R.FloatCycles / R.TunedCycles;
  return std::isfinite(Ratio) ? std::optional(Ratio) : std::nullopt;
}

std::string summary(const Report &R) {
  auto Converted = std::ranges::count_if(
      R.Variables, [](const VariableReport &V) { return !V.Form.isIeee(); });
  std::string Text = "Converted " + std::to_string(Converted) + " of " +
                     std::to_string(R.Variables.size()) + " variables.";
  if (std::optional<double> Speedup = predictedSpeedup(R))
    Text += " Predicted speedup of its own code: " + roughly(*Speedup) + "x (" +
            roughly(R.FloatCycles) + " cycles to " + roughly(R.TunedCycles) +
            ").";
  if (R.Coverage)
    Text += " Profile coverage: " + std::to_string(R.Coverage->Reached) +
            " of " + std::to_string(R.Coverage->Operations) + " operations.";
  return Text;
}

std::string location(const std::string &File, unsigned Line) {
  std::string Name = File.empty() ? "<unknown>" : File;
  return Line ? Name + ":" + std::to_string(Line) : Name;
}

std::string errorBoundText(const TargetReport &Target) {
  if (!Target.ErrorBound || !std::isfinite(*Target.ErrorBound))
    return "no error bound is proven";
  return "absolute error at most " + atMost(*Target.ErrorBound) +
         (Target.Budget ? ", of " + roughly(*Target.Budget) + " allowed" : "");
}

std::string sourceText(const TargetReport &Target, const ErrorSource &Source) {
  double Share = Source.Error / Target.ErrorBound.value_or(0);
  return (std::isfinite(Share)
              ? std::to_string(std::lround(100 * Share)) + "% from "
              : "because of ") +
         Source.Note.Text + " at " +
         location(Source.Note.File, Source.Note.Line);
}

std::string atMost(double Bound) { return roughly(Bound * 1.005); }

std::string roughly(double Value) {
  char Text[32];
  std::snprintf(Text, sizeof Text, "%.3g", Value);
  return Text;
}

} // namespace taffo
