#include "Diagnostics.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/WithColor.h"

#include <map>

using namespace llvm;

namespace taffo::driver {
namespace {

/// Puts the severity after the "file:line:" that \p Message may start with.
void print(DiagnosticSeverity Severity, StringRef Message) {
  Message.consume_front("<unknown>:0:0: ");
  SmallVector<StringRef> Parts;
  StringRef Place = "taffo";
  if (Regex("^([^:\n]+:[0-9]+(:[0-9]+)?): (error: |warning: )?")
          .match(Message, &Parts)) {
    Place = Parts[1];
    Message = Message.drop_front(Parts[0].size());
  }
  raw_ostream &Out = Severity == DS_Error ? WithColor::error(errs(), Place)
                     : Severity == DS_Warning
                         ? WithColor::warning(errs(), Place)
                     : Severity == DS_Remark ? WithColor::remark(errs(), Place)
                                             : WithColor::note(errs(), Place);
  Out << Message.rtrim() << '\n';
}

class Handler : public DiagnosticHandler {
public:
  explicit Handler(const Words &Options) {
    for (StringRef Option : Options) {
      auto [Name, Pattern] = Option.split('=');
      if (Name.starts_with("-Rpass"))
        Patterns[Name.str()] = Regex(Pattern.empty() ? ".*" : Pattern);
      else if (Option == "-w" || Option == "-Wno-taffo")
        Silent = true;
      else if (Option == "-Werror" || Option == "-Werror=taffo")
        Fatal = true;
      else if (Option == "-Wno-error" || Option == "-Wno-error=taffo")
        Fatal = false;
    }
  }

  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return matches("-Rpass", Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return matches("-Rpass-missed", Pass);
  }
  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return matches("-Rpass-analysis", Pass);
  }
  bool isAnyRemarkEnabled() const override { return !Patterns.empty(); }

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    std::string Message;
    raw_string_ostream Out(Message);
    DiagnosticPrinterRawOStream Printer(Out);
    Info.print(Printer);
    DiagnosticSeverity Severity = Info.getSeverity();
    if (Silent && (Severity == DS_Warning || Severity == DS_Note))
      return true;
    if (Severity == DS_Warning) {
      if (Fatal) {
        Severity = DS_Error;
        Message = StringRef(Message).rtrim().str() + " [-Werror]";
      }
    } else if (const auto *Remark =
                   dyn_cast<DiagnosticInfoOptimizationBase>(&Info)) {
      if (!Remark->isEnabled())
        return true;
      Out << " [-Rpass"
          << (Remark->isPassed()   ? ""
              : Remark->isMissed() ? "-missed"
                                   : "-analysis")
          << '=' << Remark->getPassName() << ']';
    }
    HasErrors |= Severity == DS_Error;
    // Each copy of a function would otherwise repeat its messages.
    if (Printed.insert(Message).second)
      print(Severity, Message);
    return true;
  }

private:
  bool matches(const char *Option, StringRef Pass) const {
    auto Found = Patterns.find(Option);
    return Found != Patterns.end() && Found->second.match(Pass);
  }

  std::map<std::string, Regex, std::less<>> Patterns;
  StringSet<> Printed;
  bool Silent = false;
  bool Fatal = false;
};

} // namespace

Error alreadyReported() { return createStringError(""); }

void printError(Error Problem) {
  handleAllErrors(std::move(Problem), [](const ErrorInfoBase &Info) {
    if (std::string Message = Info.message(); !Message.empty())
      print(DS_Error, Message);
  });
}

void printNote(StringRef Message) { print(DS_Note, Message); }

void handleDiagnostics(LLVMContext &Context, const Words &Options) {
  Context.setDiagnosticHandler(std::make_unique<Handler>(Options));
}

Error checkDiagnostics(LLVMContext &Context) {
  return Context.getDiagHandlerPtr()->HasErrors ? alreadyReported()
                                                : Error::success();
}

} // namespace taffo::driver
