// Prints the cycles of a call to each main function, in fixed point and in the
// C library's float, as taffo-run counts them.
//
//   measure-math BIN_DIRECTORY BOARD_DIRECTORY CALLER.c SCRATCH_PREFIX

#include "board/Profile.h"
#include "convert/Arithmetic.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace taffo;

namespace {

constexpr int Calls = 500;
/// The error asked for, as a share of the result's range.
constexpr double Share = 1e-6;

struct Subject {
  /// None for a division.
  std::optional<MathFunction> Function;
  Interval X;
  Interval Y = Interval::between(0, 1);
  /// Scales the first argument, but not the range that the code is made for.
  double Shrink = 1;

  Interval range() const {
    std::array Ranges{X, Y};
    return Function ? rangeOf(*Function, std::span(Ranges).first(arity()))
                    : X / Y;
  }
  unsigned arity() const { return Function ? arityOf(*Function) : 2; }
  double tolerance() const { return Share * (range().hi() - range().lo()); }
  std::string call(StringRef Suffix = "") const {
    return !Function ? "x / y"
                     : formatv("{0}{1}({2})", nameOf(*Function), Suffix,
                               arity() == 1 ? "x" : "x, y")
                           .str();
  }
};

Format formatOf(Interval Range) {
  return Format::fit(Range, 32).value_or(Format());
}

struct Paths {
  std::string Bin;
  std::string Boards;
  std::string Caller;
  std::string Scratch;
};

Error run(const std::vector<std::string> &Command) {
  if (sys::ExecuteAndWait(
          Command.front(),
          SmallVector<StringRef>(Command.begin(), Command.end())) == 0)
    return Error::success();
  return createStringError("failed: " + join(Command, " "));
}

Error writeFixed(const Subject &S, const Board &Profile, StringRef Path) {
  LLVMContext Context;
  Module Code("math", Context);
  IRBuilder<> B(Context);
  Type *Word = B.getInt32Ty();
  Function *F =
      Function::Create(FunctionType::get(Word, {Word, Word}, false),
                       GlobalValue::ExternalLinkage, "in_fixed", Code);
  F->addFnAttr(Attribute::NoInline);
  F->setDoesNotThrow();
  B.SetInsertPoint(BasicBlock::Create(Context, "", F));
  Arithmetic Math(B, Profile.Main, Profile);
  std::array In{Number{formatOf(S.X), F->getArg(0), nullptr, S.X},
                Number{formatOf(S.Y), F->getArg(1), nullptr, S.Y}};
  Format To = formatOf(S.range());
  B.CreateRet((S.Function
                   ? Math.call(*S.Function, ArrayRef(In).take_front(S.arity()),
                               To, {S.tolerance()})
                   : Math.divide(In[0], In[1], To))
                  .Bits);
  return writeToOutput(Path, [&](raw_ostream &Out) {
    Out << Code;
    return Error::success();
  });
}

Error build(const Subject &S, const std::string &BoardName,
            const Paths &Where) {
  Expected<Board> Profile = loadBoard(Where.Boards, BoardName);
  if (!Profile)
    return Profile.takeError();
  std::string Fixed = Where.Scratch + ".ll";
  if (Error Problem = writeFixed(S, *Profile, Fixed))
    return Problem;
  std::vector<std::string> Command{Where.Bin + "/taffo",
                                   "--board",
                                   BoardName,
                                   "--no-tune",
                                   "-O2",
                                   "-Wno-override-module",
                                   Where.Caller,
                                   Fixed,
                                   "-o",
                                   Where.Scratch + ".elf",
                                   "-DCALL=" + S.call("f")};
  for (auto [Name, Value] :
       std::initializer_list<std::pair<const char *, double>>{
           {"CALLS", Calls},
           {"X_LO", S.X.lo() * S.Shrink},
           {"X_HI", S.X.hi() * S.Shrink},
           {"Y_LO", S.Y.lo()},
           {"Y_HI", S.Y.hi()},
           {"X_FRACTION", formatOf(S.X).Fraction},
           {"Y_FRACTION", formatOf(S.Y).Fraction},
           {"FRACTION", formatOf(S.range()).Fraction},
           {"TOLERANCE", S.tolerance()}})
    Command.push_back(formatv("-D{0}={1}", Name, format("%.17g", Value)));
  return run(Command);
}

Expected<double> cyclesIn(const std::string &Function, const Paths &Where) {
  std::string Path = Where.Scratch + ".json";
  if (Error Problem = run({Where.Bin + "/taffo-run", "--measure", Function,
                           "--stats", Path, Where.Scratch + ".elf"}))
    return Problem;
  auto Text = MemoryBuffer::getFile(Path);
  if (!Text)
    return createFileError(Path, Text.getError());
  Expected<json::Value> Stats = json::parse((*Text)->getBuffer());
  if (!Stats)
    return Stats.takeError();
  return Stats->getAsObject()->getNumber("cycles").value_or(0) / Calls;
}

} // namespace

int main(int Count, char **Arguments) {
  ExitOnError Check("measure-math: ");
  if (Count != 5)
    Check(
        createStringError("give the tools, the boards, caller.c and a prefix"));
  Paths Where{Arguments[1], Arguments[2], Arguments[3], Arguments[4]};
  using enum MathFunction;
  auto Span = Interval::between;
  std::vector<std::string> Boards{"cv32e40p", "cortex-m0plus", "cortex-m3"};
  outs() << "| Call | x | `" << join(Boards, "` | `")
         << "` |\n|---|---|---|---|---|\n";
  for (const Subject &S : std::initializer_list<Subject>{
           {Sin, Span(-6.3, 6.3)},
           {Cos, Span(-6.3, 6.3)},
           {Exp, Span(-8, 8)},
           {Log, Span(0.001, 1000)},
           {Sqrt, Span(0, 1000)},
           {Sqrt, Span(0, 1000), Span(0, 1), 0.001},
           {Tanh, Span(-10, 10)},
           {Acos, Span(-1, 1)},
           {Atan2, Span(-5, 5), Span(-5, 5)},
           {Pow, Span(0, 1), Span(0.5, 3)},
           {std::nullopt, Span(-5, 5), Span(0.1, 5)}}) {
    outs() << "| `" << S.call() << "` | " << S.X.str()
           << (S.Shrink < 1 ? ", all small" : "");
    for (const std::string &Name : Boards) {
      Check(build(S, Name, Where));
      double Fixed = Check(cyclesIn("in_fixed", Where));
      outs() << format(" | %.0f / %.0f", Fixed,
                       Check(cyclesIn("in_float", Where)));
    }
    outs() << " |\n";
  }
}
