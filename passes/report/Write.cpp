#include "report/Write.h"

#include "report/Render.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace taffo {

using Renderer = void (*)(const Report &, raw_ostream &);

static Expected<Renderer> rendererFor(StringRef Path) {
  if (Renderer Render = StringSwitch<Renderer>(sys::path::extension(Path))
                            .CaseLower(".txt", renderText)
                            .CaseLower(".json", renderJson)
                            .CaseLower(".html", renderHtml)
                            .Default(nullptr))
    return Render;
  return createStringError(
      Path + ": unknown kind of report; end its name in .txt, .json or .html");
}

Error checkReportPath(StringRef Path) { return rendererFor(Path).takeError(); }

Error writeReport(const Report &R, StringRef Path) {
  Expected<Renderer> Render = rendererFor(Path);
  if (!Render)
    return Render.takeError();
  Expected<sys::fs::TempFile> Temporary =
      sys::fs::TempFile::create(Path + ".%%%%%%.tmp");
  if (!Temporary)
    return createFileError(Path, Temporary.takeError());

  // Not writeToOutput(), which ends the process when the disk is full.
  raw_fd_ostream OS(Temporary->FD, /*shouldClose=*/false);
  (*Render)(R, OS);
  OS.flush();
  std::error_code Failure = OS.error();
  OS.clear_error();
  Error Result =
      Failure ? joinErrors(errorCodeToError(Failure), Temporary->discard())
              : Temporary->keep(Path);
  if (Result)
    return createFileError(Path, std::move(Result));
  return Error::success();
}

} // namespace taffo
