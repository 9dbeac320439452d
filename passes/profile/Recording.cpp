// Reads the format of docs/profile-format.md.

#include "profile/Recording.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cmath>
#include <set>

using namespace llvm;

namespace taffo {
namespace {

constexpr size_t DeepestContext = 256;
constexpr size_t MostNamesInWarning = 5;

/// One block of a file, as it is written.
struct Run {
  struct Function {
    std::string Name, File;
    uint64_t SequenceHash = 0, OutlineHash = 0;
  };
  struct Context {
    unsigned Function = 0;
    std::optional<unsigned> Outer;
    unsigned Ordinal = 0, CallsAlike = 0, Depth = 0;
  };
  struct Site {
    unsigned Context = 0, Index = 0;
    Position At;
    profile::Tally Values{};
  };

  std::string File;
  std::vector<Function> Functions;
  std::vector<Context> Contexts;
  std::vector<Site> Sites;
};

bool parseContext(ArrayRef<StringRef> Words, Run &Into) {
  Run::Context New;
  if (Words.empty() || !to_integer(Words[0], New.Function, 10) ||
      New.Function >= Into.Functions.size())
    return false;
  if (Words.size() > 1) {
    if (Words.size() < 4 || !to_integer(Words[1], New.Outer.emplace(), 10) ||
        *New.Outer >= Into.Contexts.size() ||
        !to_integer(Words[2], New.Ordinal, 10) ||
        !to_integer(Words[3], New.CallsAlike, 10))
      return false;
    New.Depth = Into.Contexts[*New.Outer].Depth + 1;
  }
  Into.Contexts.push_back(New);
  return New.Depth <= DeepestContext;
}

/// Lines of other kinds, and further words, are left for later releases.
bool parseLine(StringRef Line, Run &Into) {
  SmallVector<StringRef, 8> Words;
  Line.split(Words, ' ');
  if (Words[0] == "function") {
    Run::Function &New = Into.Functions.emplace_back();
    if (Words.size() < 5)
      return false;
    New.Name = Words[1];
    New.File = Words[4];
    return !New.Name.empty() && all_of(New.Name, isPrint) &&
           to_integer(Words[2], New.SequenceHash, 16) &&
           to_integer(Words[3], New.OutlineHash, 16);
  }
  if (Words[0] == "context")
    return parseContext(ArrayRef(Words).drop_front(), Into);
  if (Words[0] != "site")
    return Words[0] != profile::TallyTag;
  Run::Site &New = Into.Sites.emplace_back();
  New.At.Kind = Words.size() < 7 ? "" : Words[5].str();
  return !New.At.Kind.empty() && to_integer(Words[1], New.Context, 10) &&
         New.Context < Into.Contexts.size() &&
         to_integer(Words[2], New.Index, 10) &&
         to_integer(Words[3], New.At.Line, 10) &&
         to_integer(Words[4], New.At.Column, 10) &&
         to_integer(Words[6], New.At.Repeat, 10);
}

/// The first line that makes no sense, or null.
const char *parseBlock(const profile::Block &Text, Run &Into) {
  for (StringRef Line :
       split(StringRef(Text.Start, Text.Tallies - Text.Start), '\n'))
    if (!parseLine(Line, Into))
      return Line.data();
  for (const char *Line = Text.Tallies; Line != Text.EndLine;
       Line += profile::TallyLineBytes) {
    uint64_t Site = 0;
    profile::Tally Values{};
    if (!profile::readTally(Line, Text.EndLine, Site, Values) ||
        Site >= Into.Sites.size() || !Values.isPossible())
      return Line;
    Into.Sites[Site].Values.add(Values);
  }
  return nullptr;
}

Error readFile(const std::string &Path, std::vector<Run> &Runs) {
  auto Refuse = [&](const Twine &Where, const Twine &Why) {
    return createStringError(Path + Where + ": " + Why);
  };
  const char *Remedy = "; make it by running a --profile-generate build";
  sys::fs::file_status Status;
  if (std::error_code Failure = sys::fs::status(Path, Status))
    return Refuse("", Failure.message() + Remedy);
  if (!sys::fs::is_regular_file(Status) ||
      Status.getSize() > profile::MaxFileBytes)
    return Refuse("", "a profile is an ordinary file of at most 256 MiB");
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return Refuse("", Buffer.getError().message());
  std::string Tidied = (*Buffer)->getBuffer().str() + '\n';
  StringRef All(Tidied.data(),
                profile::tidy(Tidied.data(), &Tidied.back()) - Tidied.data());
  if (!All.starts_with(profile::Magic))
    return Refuse("", Twine("this is no profile") + Remedy);

  auto LineOf = [&](const char *At) {
    return ":" + utostr(std::count(All.begin(), At, '\n') + 1);
  };
  for (StringRef Rest = All; !Rest.empty();) {
    StringRef First = Rest.split('\n').first;
    unsigned Version = 0;
    if (First.consume_front(profile::Magic) &&
        !First.consumeInteger(10, Version) && Version > profile::Version)
      return Refuse(LineOf(Rest.data()),
                    "the profile has format version " + Twine(Version) +
                        ", and this Taffo reads version " +
                        Twine(profile::Version) + "; update Taffo");
    profile::Block Text{};
    const char *Fault = Rest.data();
    if (Version != 0 && profile::findBlock(Rest.begin(), Rest.end(), Text))
      Fault = parseBlock(Text, Runs.emplace_back());
    if (Fault)
      return Refuse(LineOf(Fault), "the profile is damaged from this line on; "
                                   "delete it, and run the program again");
    Runs.back().File = Path;
    Rest = Rest.drop_front(Text.End - Text.Start);
  }
  return Error::success();
}

std::string listOf(const std::set<std::string> &Names) {
  SmallVector<std::string> Shown;
  for (const std::string &Name : Names)
    if (Shown.size() < MostNamesInWarning)
      Shown.push_back("'" + Name + "'");
  size_t Rest = Names.size() - Shown.size();
  return join(Shown, ", ") + (Rest ? " and " + utostr(Rest) + " more" : "");
}

} // namespace

class RecordingReader {
public:
  RecordingReader(Recording &Result, const Sites &Known)
      : Result(Result), Known(Known.functions()) {
    for (auto [Number, Each] : enumerate(this->Known))
      ByName[Each.Name].push_back(Number);
  }
  void match(ArrayRef<Run> Runs);

private:
  using Numbers = SmallVector<unsigned, 1>;
  /// How the functions of one run compare with ours.
  struct Comparison {
    /// Ours that each is. Overloads and static functions may share a name.
    std::vector<Numbers> Same;
    std::set<unsigned> Changed;
  };

  Comparison compare(const Run &Old) const;
  bool hasSameCalls(const Run &Old, const Run::Context &Call,
                    unsigned Caller) const;
  unsigned callerOf(const Run &Old, const Comparison &Found,
                    const Run::Context &Call) const;
  void add(const Run &Old, const Comparison &Found);

  Recording &Result;
  ArrayRef<SourceFunction> Known;
  StringMap<Numbers> ByName;
};

bool RecordingReader::hasSameCalls(const Run &Old, const Run::Context &Call,
                                   unsigned Caller) const {
  auto Alike = Known[Caller].Calls.find(Old.Functions[Call.Function].Name);
  return (Alike == Known[Caller].Calls.end() ? 0 : Alike->second) ==
         Call.CallsAlike;
}

RecordingReader::Comparison RecordingReader::compare(const Run &Old) const {
  Comparison Found;
  std::set<unsigned> Matched;
  for (const Run::Function &Each : Old.Functions) {
    Numbers &Same = Found.Same.emplace_back();
    for (unsigned Number : ByName.lookup(Each.Name))
      if (Known[Number].SequenceHash == Each.SequenceHash)
        Same.push_back(Number);
    if (Same.empty())
      for (unsigned Number : ByName.lookup(Each.Name))
        if (Known[Number].OutlineHash == Each.OutlineHash)
          Same.push_back(Number);
    Matched.insert(Same.begin(), Same.end());
  }
  for (auto [Each, Same] : zip(Old.Functions, Found.Same))
    for (unsigned Number : ByName.lookup(Each.Name))
      if (Same.empty() && !Matched.contains(Number) &&
          Known[Number].File == Each.File)
        Found.Changed.insert(Number);
  // With a call more or less, nothing tells which is which.
  for (const Run::Context &Call : Old.Contexts)
    if (unsigned Caller = Call.Outer ? callerOf(Old, Found, Call) : ~0U;
        Caller != ~0U && !hasSameCalls(Old, Call, Caller))
      Found.Changed.insert(Caller);
  // Boards have C++ libraries of their own, which still compute the same.
  std::erase_if(Found.Changed, [&](unsigned Number) {
    return Known[Number].Name.starts_with("std::") ||
           Known[Number].Name.starts_with("__gnu_cxx::");
  });
  return Found;
}

/// Ours that makes \p Call, changed or not; ~0 if there is none.
unsigned RecordingReader::callerOf(const Run &Old, const Comparison &Found,
                                   const Run::Context &Call) const {
  unsigned Caller = Old.Contexts[*Call.Outer].Function;
  Numbers Ours = Found.Same[Caller];
  if (Ours.empty())
    copy_if(ByName.lookup(Old.Functions[Caller].Name), std::back_inserter(Ours),
            [&](unsigned Of) {
              return Known[Of].File == Old.Functions[Caller].File;
            });
  const auto *Best = find_if(
      Ours, [&](unsigned Number) { return hasSameCalls(Old, Call, Number); });
  return Ours.empty() ? ~0U : Best == Ours.end() ? Ours.front() : *Best;
}

void RecordingReader::add(const Run &Old, const Comparison &Found) {
  std::vector<std::optional<std::vector<Frame>>> Contexts;
  for (const Run::Context &Call : Old.Contexts) {
    std::optional<std::vector<Frame>> Own = std::vector<Frame>();
    // A caller that we don't have ends the context.
    if (unsigned Caller = Call.Outer ? callerOf(Old, Found, Call) : ~0U;
        Caller != ~0U) {
      Own = hasSameCalls(Old, Call, Caller) ? Contexts[*Call.Outer]
                                            : std::nullopt;
      if (Own)
        Own->insert(Own->begin(), {Caller, Call.Ordinal});
    }
    Contexts.push_back(std::move(Own));
  }
  for (const Run::Site &Each : Old.Sites) {
    if (Each.Values.isEmpty() || !Contexts[Each.Context])
      continue;
    unsigned Function = Old.Contexts[Each.Context].Function;
    for (unsigned Number : Found.Same[Function]) {
      const std::vector<Position> &Ours = Known[Number].Sites;
      size_t Index = Each.Index;
      if (Known[Number].SequenceHash != Old.Functions[Function].SequenceHash) {
        auto At = lower_bound(Ours, Each.At);
        Index = At != Ours.end() && *At == Each.At ? At - Ours.begin() : ~0U;
      }
      if (Index < Ours.size())
        Result.Tallies[{Number, Index}][*Contexts[Each.Context]].add(
            Each.Values);
    }
  }
}

void RecordingReader::match(ArrayRef<Run> Runs) {
  std::vector<Comparison> All;
  std::set<unsigned> Current;
  for (const Run &Old : Runs)
    for (const Numbers &Same : All.emplace_back(compare(Old)).Same)
      for (unsigned Number : Same)
        if (!All.back().Changed.contains(Number))
          Current.insert(Number);

  std::map<std::string, std::set<std::string>> StaleIn, OutdatedIn;
  std::map<std::string, bool> IsRelevant;
  for (auto [Old, Found] : zip(Runs, All)) {
    IsRelevant[Old.File] |= any_of(Found.Same, [&](const Numbers &Same) {
      return any_of(Same,
                    [&](unsigned Of) { return !Known[Of].Sites.empty(); });
    });
    bool IsOutdated = any_of(Found.Changed,
                             [&](unsigned Of) { return Current.contains(Of); });
    for (unsigned Number : Found.Changed) {
      (IsOutdated ? OutdatedIn : StaleIn)[Old.File].insert(Known[Number].Name);
      if (!IsOutdated)
        Result.Stale.insert(Number);
    }
    if (!IsOutdated)
      add(Old, Found);
  }
  for (const auto &[File, Names] : StaleIn)
    Result.Warnings.push_back(
        File + ": the profile is stale: " + listOf(Names) +
        " changed since, so no range is taken for what is computed there or "
        "from there; profile the program again");
  for (const auto &[File, Names] : OutdatedIn)
    Result.Warnings.push_back(File + ": stale runs, from before " +
                              listOf(Names) +
                              " changed, are ignored; delete the file before "
                              "profiling again");
  if (any_of(Known, [](const auto &Each) { return !Each.Sites.empty(); }))
    for (const auto &[File, Matches] : IsRelevant)
      if (!Matches && !StaleIn.contains(File) && !OutdatedIn.contains(File))
        Result.Warnings.push_back(File + ": the profile is of other code, and "
                                         "is ignored; profile this program");
}

Expected<Recording> Recording::read(ArrayRef<std::string> Files,
                                    const Sites &Known) {
  std::vector<Run> Runs;
  for (const std::string &Path : Files)
    if (Error Problem = readFile(Path, Runs))
      return Problem;
  Recording Result;
  RecordingReader(Result, Known).match(Runs);
  return Result;
}

profile::Tally Recording::at(const Place &Where) const {
  profile::Tally Total{};
  auto Found = Tallies.find({Where.Function, Where.Site});
  if (Found == Tallies.end())
    return Total;
  const auto &ByContext = Found->second;
  const std::vector<Frame> &Wanted = Where.Context;
  for (std::vector<Frame> Shorter; Shorter.size() < Wanted.size();
       Shorter.push_back(Wanted[Shorter.size()]))
    if (auto Each = ByContext.find(Shorter); Each != ByContext.end())
      Total.add(Each->second);
  for (auto Each = ByContext.lower_bound(Wanted);
       Each != ByContext.end() &&
       ArrayRef(Each->first).take_front(Wanted.size()) == ArrayRef(Wanted);
       ++Each)
    Total.add(Each->second);
  return Total;
}

} // namespace taffo
