// The text report: a line for each variable, which editors can jump to.

#include "report/Render.h"

using namespace llvm;

namespace taffo {

static void renderVariable(const VariableReport &V, raw_ostream &OS) {
  OS << location(V.File, V.Line) << ": '" << V.Name << "'";
  if (!V.Function.empty())
    OS << " in " << V.Function;
  OS << ": " << V.Form.str() << ", range " << V.Range.str() << " "
     << rangeStatus(V) << "\n";
  if (V.NarrowedBits)
    OS << "    narrowed to " << V.NarrowedBits << " bits in memory\n";
  if (!V.Reason.empty())
    OS << "    stays float: " << V.Reason << "\n";
  if (!V.Remedy.empty())
    OS << "    remedy: " << V.Remedy << "\n";
}

void renderText(const Report &R, raw_ostream &OS) {
  OS << "Taffo report for " << R.BoardName << "\n"
     << summary(R) << "\n"
     << PrecisionNote << "\n";
  if (!R.Variables.empty())
    OS << "\nVariables\n";
  for (const VariableReport *Variable : inSourceOrder(R))
    renderVariable(*Variable, OS);
  if (!R.Targets.empty())
    OS << "\nTargets\n";
  for (const TargetReport &Target : R.Targets) {
    OS << Target.Name << ": " << errorBoundText(Target) << "\n";
    for (const ErrorSource &Source : Target.Sources)
      OS << "    " << sourceText(Target, Source) << "\n";
  }
  if (!R.Flips.empty())
    OS << "\nDecisions that an error could change\n";
  for (const SourceNote &Flip : R.Flips)
    OS << location(Flip.File, Flip.Line) << ": " << Flip.Text << "\n";
  if (!R.Fallbacks.empty())
    OS << "\nFallbacks\n";
  for (const FallbackReport &Copy : R.Fallbacks)
    OS << location(Copy.File, Copy.Line) << ": about " << roughly(Copy.Cycles)
       << " cycles and " << Copy.StackBytes << " bytes of stack\n";
  if (R.Coverage && !R.Coverage->Unreached.empty()) {
    OS << "\nNot reached by a profiled run\n";
    for (const auto &[File, Line] : R.Coverage->Unreached)
      OS << File << ":" << Line << "\n";
  }
  if (!R.Tables.empty())
    OS << "\nTables\n";
  for (const TableReport &Table : R.Tables)
    OS << Table.Function << ": " << Table.Entries << " entries, " << Table.Bytes
       << " bytes in " << Table.Place << ", error " << roughly(Table.Error)
       << "\n";
}

} // namespace taffo
