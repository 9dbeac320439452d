// The HTML report: one page with no script and nothing to fetch. Whatever
// comes from the user's program reaches the page through escaped().

#include "report/Render.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

using namespace llvm;

namespace taffo {

using Variables = ArrayRef<const VariableReport *>;

/// A longer file is shown only around its variables, as a library header is.
constexpr size_t MaxWholeFileLines = 2000;
constexpr size_t MaxFunctions = 8;
constexpr size_t ContextLines = 3;
constexpr uint64_t MaxSourceBytes = 16 << 20;

constexpr StringLiteral Head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'">
<title>Taffo report</title>
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem;
       margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2rem; border-bottom: 1px solid #8885; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .2rem .8rem .2rem 0; }
code, .source { font: 13px/1.5 ui-monospace, monospace; }
.source td { padding: 0 .6rem; white-space: pre-wrap; overflow-wrap: anywhere; }
.source .number { color: #888; text-align: right; width: 1%; user-select: none;
                  white-space: nowrap; }
.source tr:target { background: #fc04; }
.converted, .float { font-family: system-ui, sans-serif; margin: 2px 0;
                     padding: 0 .5rem; border-left: 4px solid; }
.converted { border-color: #2a9d6a; background: #2a9d6a22; }
.float { border-color: #d9822b; background: #d9822b22; }
.bar { height: 1rem; min-width: 2px; margin-top: .25rem; background: #4878b8; }
.chart td:last-child { width: 35%; }
h3 { margin-bottom: .3rem; }
.note { color: #888; }
</style></head><body>
)";

static std::string escaped(StringRef Text) {
  std::string Result;
  raw_string_ostream OS(Result);
  printHTMLEscaped(Text, OS);
  return Result;
}

static std::string bar(double Value, double Largest) {
  return "<div class=\"bar\" style=\"width:" +
         roughly(Largest > 0 ? 100 * Value / Largest : 0) + "%\"></div>";
}

static std::string anchor(StringRef File, size_t Line) {
  return "f" + toHex(File) + "-" + std::to_string(Line);
}

static void renderRow(std::initializer_list<std::string> Cells, raw_ostream &OS,
                      StringRef Tag = "td") {
  OS << "<tr>";
  for (const std::string &Cell : Cells)
    OS << "<" << Tag << ">" << Cell << "</" << Tag << ">";
  OS << "</tr>\n";
}

static void renderOverview(const Report &R, raw_ostream &OS) {
  OS << "<h1>Taffo report for " << escaped(R.BoardName) << "</h1>\n<p>"
     << summary(R) << "</p>\n";
  if (predictedSpeedup(R)) {
    double Largest = std::max(R.FloatCycles, R.TunedCycles);
    OS << "<table class=\"chart\">\n";
    for (auto [Name, Cycles] :
         {std::pair("Float", R.FloatCycles), std::pair("Tuned", R.TunedCycles)})
      renderRow({Name, roughly(Cycles) + " cycles", bar(Cycles, Largest)}, OS);
    for (const FunctionReport &F :
         ArrayRef(R.Functions).take_front(MaxFunctions))
      renderRow(
          {"&emsp;<code>" + escaped(F.Name) + "</code>",
           roughly(F.TunedCycles) + " cycles, from " + roughly(F.FloatCycles),
           bar(F.TunedCycles, Largest)},
          OS);
    OS << "</table>\n";
  }
  OS << "<p class=\"note\">" << PrecisionNote << "</p>\n";
}

static std::string link(const std::string &File, unsigned Line) {
  return "<a href=\"#" + anchor(File, Line) + "\">" +
         escaped(location(File, Line)) + "</a>";
}

static void renderTargets(const Report &R, raw_ostream &OS) {
  if (!R.Targets.empty())
    OS << "<h2>Targets</h2>\n";
  for (const TargetReport &Target : R.Targets) {
    OS << "<h3>" << escaped(Target.Name) << ": " << errorBoundText(Target)
       << "</h3>\n<table class=\"chart\">\n";
    for (const auto &[Note, Error] : Target.Sources) {
      bool IsPart = Target.ErrorBound && std::isfinite(Error);
      renderRow({escaped(Note.Text), link(Note.File, Note.Line),
                 IsPart ? roughly(Error) : "",
                 IsPart ? bar(Error, *Target.ErrorBound) : ""},
                OS);
    }
    OS << "</table>\n";
  }
  if (R.Flips.empty())
    return;
  OS << "<h2>Decisions that an error could change</h2>\n<table>\n";
  for (const SourceNote &Flip : R.Flips)
    renderRow({link(Flip.File, Flip.Line), escaped(Flip.Text)}, OS);
  OS << "</table>\n<p class=\"note\">The bounds allow for either "
        "outcome.</p>\n";
}

static void renderFallbacks(const Report &R, raw_ostream &OS) {
  if (R.Fallbacks.empty())
    return;
  OS << "<h2>Fallbacks</h2>\n<table>\n";
  for (const FallbackReport &Copy : R.Fallbacks)
    renderRow({escaped(location(Copy.File, Copy.Line)),
               "about " + roughly(Copy.Cycles) + " cycles",
               std::to_string(Copy.StackBytes) + " bytes of stack"},
              OS);
  OS << "</table>\n<p class=\"note\">Where a guard fails, the code from that "
        "line on runs again in float.</p>\n";
}

static void renderLeftInFloat(Variables All, raw_ostream &OS) {
  std::vector<size_t> Left;
  for (auto [Index, V] : enumerate(All))
    if (V->Form.isIeee())
      Left.push_back(Index);
  if (Left.empty())
    return;
  // Among equals, the user asked for the annotated ones.
  std::ranges::sort(Left, {}, [&](size_t Index) {
    return std::tuple(-All[Index]->FloatCycles, !All[Index]->Annotated, Index);
  });
  OS << "<h2>What stayed float</h2>\n<table>\n";
  renderRow({"Variable", "Where", "Cycles", "Why", "Remedy"}, OS, "th");
  std::set<std::tuple<StringRef, StringRef, unsigned, StringRef>> Listed;
  for (size_t Index : Left) {
    const VariableReport &V = *All[Index];
    // The versions of one variable mostly stay float for one reason.
    if (!Listed.emplace(V.Name, V.File, V.Line, V.Reason).second)
      continue;
    renderRow({"<code>" + escaped(V.Name) + "</code>", link(V.File, V.Line),
               roughly(V.FloatCycles) +
                   bar(V.FloatCycles, All[Left.front()]->FloatCycles),
               escaped(V.Reason), escaped(V.Remedy)},
              OS);
  }
  OS << "</table>\n<p class=\"note\">Cycles are an estimate for all the float "
        "arithmetic that a variable is connected to.</p>\n";
}

static void renderL1(const Report &R, raw_ostream &OS) {
  if (R.L1.empty())
    return;
  double Total = 0;
  for (const MemoryUse &Use : R.L1)
    Total += static_cast<double>(Use.Bytes);
  OS << "<h2>L1</h2>\n<table class=\"chart\">\n";
  for (const MemoryUse &Use : R.L1)
    renderRow({escaped(Use.Name), utostr(Use.Bytes) + " bytes",
               bar(static_cast<double>(Use.Bytes), Total)},
              OS);
  OS << "</table>\n";
}

static void renderTables(const Report &R, raw_ostream &OS) {
  if (R.Tables.empty())
    return;
  std::map<StringRef, unsigned> BytesIn;
  unsigned Total = 0;
  for (const TableReport &Table : R.Tables) {
    BytesIn[Table.Place] += Table.Bytes;
    Total += Table.Bytes;
  }
  OS << "<h2>Tables</h2>\n<table class=\"chart\">\n";
  renderRow({"Function", "Entries", "Error", "Memory", "Bytes", ""}, OS, "th");
  for (const TableReport &T : R.Tables)
    renderRow({escaped(T.Function), utostr(T.Entries), roughly(T.Error),
               escaped(T.Place), utostr(T.Bytes), bar(T.Bytes, Total)},
              OS);
  for (auto [Place, Bytes] : BytesIn)
    renderRow({"<b>Total</b>", "", "", escaped(Place), utostr(Bytes),
               bar(Bytes, Total)},
              OS);
  OS << "</table>\n";
}

static void renderVariable(const VariableReport &V, raw_ostream &OS) {
  OS << "<div class=\"" << (V.Form.isIeee() ? "float" : "converted") << "\"><b>"
     << escaped(V.Name) << "</b>";
  if (!V.Function.empty())
    OS << " in " << escaped(V.Function);
  OS << ": " << V.Form.str() << ", range " << V.Range.str() << " "
     << rangeStatus(V);
  if (V.NarrowedBits)
    OS << "; narrowed to " << V.NarrowedBits << " bits in memory";
  for (const std::string &Advice : {V.Reason, V.Remedy})
    if (!Advice.empty())
      OS << "; " << escaped(Advice);
  OS << "</div>";
}

/// A `#line` directive can name any path, so only regular files are read.
static std::vector<std::string> readLines(StringRef File) {
  sys::fs::file_status Status;
  if (sys::fs::status(File, Status) || !sys::fs::is_regular_file(Status) ||
      Status.getSize() > MaxSourceBytes)
    return {};
  auto Buffer = MemoryBuffer::getFile(File);
  if (!Buffer)
    return {};
  std::vector<std::string> Lines;
  for (StringRef Line : split((*Buffer)->getBuffer().rtrim(), '\n'))
    Lines.emplace_back(Line.rtrim('\r'));
  return Lines;
}

/// \p Noted are further lines that the page links to.
static void renderSource(StringRef File, Variables InFile,
                         const std::set<size_t> &Noted, raw_ostream &OS) {
  std::vector<std::string> Lines = readLines(File);
  bool Whole = Lines.size() <= MaxWholeFileLines &&
               any_of(InFile, [](const auto *V) { return V->Annotated; });
  std::map<size_t, std::vector<const VariableReport *>> Shown;
  auto Show = [&](size_t First, size_t Last) {
    for (size_t Line = First; Line <= std::min(Last, Lines.size()); ++Line)
      Shown.try_emplace(Line);
  };
  if (Whole)
    Show(1, Lines.size());
  std::set<size_t> Linked = Noted;
  for (const VariableReport *V : InFile) {
    Shown[V->Line].push_back(V);
    Linked.insert(V->Line);
  }
  for (size_t Line : Linked) {
    Shown.try_emplace(Line);
    Show(Line > ContextLines ? Line - ContextLines : 1, Line + ContextLines);
  }

  OS << "<h2>" << escaped(File.empty() ? "<unknown>" : File) << "</h2>\n";
  if (Lines.empty())
    OS << "<p class=\"note\">The source could not be read.</p>\n";
  OS << "<table class=\"source\">\n";
  for (const auto &[Line, Declared] : Shown) {
    if (Line > 1 && !Shown.contains(Line - 1))
      renderRow({"", "&hellip;"}, OS);
    OS << "<tr";
    if (Linked.contains(Line))
      OS << " id=\"" << anchor(File, Line) << "\"";
    OS << "><td class=\"number\">" << Line << "</td><td>";
    if (Line >= 1 && Line <= Lines.size())
      OS << escaped(Lines[Line - 1]);
    for (const VariableReport *V : Declared)
      renderVariable(*V, OS);
    OS << "</td></tr>\n";
  }
  OS << "</table>\n";
}

void renderHtml(const Report &R, raw_ostream &OS) {
  std::vector<const VariableReport *> Sorted = inSourceOrder(R);
  OS << Head;
  renderOverview(R, OS);
  renderTargets(R, OS);
  renderLeftInFloat(Sorted, OS);
  renderFallbacks(R, OS);
  renderTables(R, OS);
  renderL1(R, OS);

  std::map<std::string, std::set<size_t>> Files;
  for (const VariableReport *V : Sorted)
    Files.try_emplace(V->File);
  for (const SourceNote &Flip : R.Flips)
    Files[Flip.File].insert(Flip.Line);
  for (const TargetReport &Target : R.Targets)
    for (const ErrorSource &Source : Target.Sources)
      Files[Source.Note.File].insert(Source.Note.Line);
  Variables Rest = Sorted;
  for (const auto &Each : Files) {
    Variables InFile =
        Rest.take_while([&](const auto *V) { return V->File == Each.first; });
    renderSource(Each.first, InFile, Each.second, OS);
    Rest = Rest.drop_front(InFile.size());
  }
  OS << "</body></html>\n";
}

} // namespace taffo
