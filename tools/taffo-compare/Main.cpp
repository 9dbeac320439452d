// The test behind taffo_add_accuracy_test(): runs a float program and its tuned
// twin, and compares what they print.
//
//   taffo-compare ABSOLUTE RELATIVE FLOAT-COMMAND... --versus TUNED-COMMAND...

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <cmath>

using namespace llvm;

namespace {

/// Runs \p Command and returns its standard output.
Expected<std::string> outputOf(ArrayRef<StringRef> Command) {
  SmallString<128> Path;
  if (std::error_code Code = sys::fs::createTemporaryFile("taffo", "txt", Path))
    return errorCodeToError(Code);
  FileRemover Remover(Path);
  ErrorOr<std::string> Program = sys::findProgramByName(Command[0]);
  if (!Program)
    return createFileError(Command[0], Program.getError());
  std::string Message;
  if (int Status = sys::ExecuteAndWait(*Program, Command, std::nullopt,
                                       {StringRef(), Path.str(), std::nullopt},
                                       0, 0, &Message))
    return createStringError(
        join(Command, " ") +
        " failed: " + (Status > 0 ? "exit status " + itostr(Status) : Message));
  auto Text = MemoryBuffer::getFile(Path);
  if (!Text || none_of((*Text)->getBuffer(), isDigit))
    return createStringError(join(Command, " ") +
                             " printed no number to compare");
  return (*Text)->getBuffer().str();
}

/// A number, or one other character.
struct Token {
  StringRef Text;
  std::optional<double> Number;

  /// \p Rest must end at a NUL.
  static Token take(StringRef &Rest) {
    Rest = Rest.ltrim();
    char *End = nullptr;
    double Number = std::strtod(Rest.begin(), &End);
    size_t Length = End - Rest.data();
    Token Result = {Rest.take_front(std::max<size_t>(Length, 1)),
                    Length ? std::optional(Number) : std::nullopt};
    Rest = Rest.drop_front(Result.Text.size());
    return Result;
  }
};

struct Tolerance {
  double Absolute = 0;
  double Relative = 0;

  bool allows(const Token &Float, const Token &Tuned) const {
    if (!Float.Number || !Tuned.Number || !std::isfinite(*Float.Number))
      return Float.Text == Tuned.Text;
    return std::abs(*Tuned.Number - *Float.Number) <=
           std::max(Absolute, Relative * std::abs(*Float.Number));
  }
};

// LLVM's DiffFilesWithTolerance can't compare 2 with 2.0001.
Error compareText(StringRef Float, StringRef Tuned, Tolerance Allowed) {
  for (StringRef Rest = Float; !Rest.empty() || !Tuned.empty();) {
    Token Wanted = Token::take(Rest);
    Token Found = Token::take(Tuned);
    if (!Allowed.allows(Wanted, Found))
      return createStringError(
          "line " + Twine(1 + Float.drop_back(Rest.size()).count('\n')) +
          ": the tuned program printed '" + Found.Text +
          "', and the float one '" + Wanted.Text + "'");
  }
  return Error::success();
}

Error compare(ArrayRef<StringRef> Args) {
  Tolerance Allowed;
  size_t Split = find(Args, "--versus") - Args.begin();
  if (Split < 3 || Split + 1 >= Args.size() ||
      Args[0].getAsDouble(Allowed.Absolute) ||
      Args[1].getAsDouble(Allowed.Relative))
    return createStringError(
        "expected two tolerances, a command, --versus and a command");
  Expected<std::string> Float = outputOf(Args.slice(2, Split - 2));
  if (!Float)
    return Float.takeError();
  Expected<std::string> Tuned = outputOf(Args.drop_front(Split + 1));
  return Tuned ? compareText(*Float, *Tuned, Allowed) : Tuned.takeError();
}

} // namespace

int main(int Count, char **Argv) {
  std::vector<StringRef> Args(Argv + 1, Argv + Count);
  ExitOnError("taffo-compare: ")(compare(Args));
  return 0;
}
