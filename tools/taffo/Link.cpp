#include "Link.h"
#include "Device.h"
#include "LinkInputs.h"
#include "ObjectFiles.h"
#include "Program.h"
#include "Toolchain.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace taffo::driver {
namespace {

Expected<std::string> buildProgramObject(Session &Run, LinkInputs &Inputs) {
  Expected<Unit> Whole = mergeUnits(Run, std::move(Inputs.Units));
  if (!Whole)
    return Whole.takeError();
  if (Whole->Device.Code)
    if (Error Problem = findDeviceReferences(Run, Inputs.DeviceObjects)
                            .moveInto(Inputs.Visible.DeviceNames))
      return Problem;
  if (Error Problem = tuneUnit(Run, *Whole, std::move(Inputs.Visible)))
    return Problem;
  if (Whole->Device.Code) {
    if (Error Problem = embedDeviceImage(Run, *Whole, Inputs.DeviceObjects))
      return Problem;
  } else if (Run.Profile.Main.isBareMetal()) {
    embedProfile(*Whole->Main.Code, Run.Profile);
  }
  return emitPart(Run, Whole->Main, OutputKind::Object);
}

Words replaceInputs(const Words &Argv, const StringMap<std::string> &Replaced) {
  Words Result;
  for (const std::string &Word : Argv) {
    auto Found = Replaced.find(Word);
    if (Found == Replaced.end()) {
      Result.push_back(Word);
      continue;
    }
    if (Result.back() == "-l")
      Result.pop_back();
    if (!Found->second.empty())
      Result.push_back(Found->second);
  }
  return Result;
}

} // namespace

Error linkProgram(Session &Run, const LinkStep &Step,
                  StringMap<Unit> Compiled) {
  if (Error Problem = checkToolchain(Run))
    return Problem;
  Words LinkerArgs = Step.LinkerArgs;
  erase(LinkerArgs, Step.ProgramObject);
  Expected<LinkInputs> Inputs =
      readLinkInputs(Run, LinkerArgs, std::move(Compiled));
  if (!Inputs)
    return Inputs.takeError();
  // A partial link is a piece of some later program.
  Expected<std::string> Object =
      is_contained(LinkerArgs, "-r")
          ? buildPiece(Run, std::move(Inputs->Units), OutputKind::Object)
          : buildProgramObject(Run, *Inputs);
  if (!Object)
    return Object.takeError();
  if (Error Problem = writeFile(Step.ProgramObject, *Object))
    return Problem;
  return Run.run(replaceInputs(Step.Argv, Inputs->Replaced));
}

Error tuneArchive(Session &Run, const std::string &Path) {
  return visitMembers(Path, [&](ArrayRef<ArchiveMember> Members) -> Error {
    std::vector<Unit> Units;
    std::vector<ArchiveMember> Kept;
    for (const ArchiveMember &Member : Members)
      if (!isBitcodeFile(Member.Bytes))
        Kept.push_back(Member);
      else if (Error Problem = readUnit(Run, {Member.Bytes, Member.Name})
                                   .moveInto(Units.emplace_back()))
        return Problem;
    if (Units.empty())
      return Error::success();
    Expected<std::string> Object =
        buildPiece(Run, std::move(Units), OutputKind::Object);
    if (!Object)
      return Object.takeError();
    Kept.push_back({(sys::path::stem(Path) + ".o").str(), *Object});
    return visitMembers(runtimeLibrary(Run, Run.Profile.Main, "taffo"),
                        [&](ArrayRef<ArchiveMember> Runtime) {
                          append_range(Kept, Runtime);
                          return writeArchive(Path, Kept);
                        });
  });
}

} // namespace taffo::driver
