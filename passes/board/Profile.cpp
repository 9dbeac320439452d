// Finds a profile, follows its chain of `extends` and applies the settings.
// Each layer is checked on its own, so that an error names the file to edit,
// and the layers are combined as JSON merge patches (RFC 7386).

#include "board/Profile.h"
#include "board/Json.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr uint64_t MaxFileBytes = 1 << 20;
constexpr size_t MaxExtendsDepth = 16;
constexpr size_t MaxKeyParts = 8;
constexpr StringLiteral SchemaName = "schema";

Error within(const Twine &Place, Error Problem) {
  return createStringError(Place + ": " + toString(std::move(Problem)));
}

Expected<Json> readJson(const std::string &Path) {
  sys::fs::file_status Status;
  if (std::error_code Code = sys::fs::status(Path, Status))
    return createStringError(Code.message());
  if (!sys::fs::is_regular_file(Status))
    return createStringError("not a regular file");
  if (Status.getSize() > MaxFileBytes)
    return createStringError("larger than the limit of 1 MiB");
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return createStringError(Buffer.getError().message());
  return parseJson((*Buffer)->getBuffer());
}

class Loader {
public:
  Loader(StringRef Directory, Json Schema)
      : Directory(Directory), Schema(std::move(Schema)) {}

  /// Loads a board's name, or a path relative to the folder \p From.
  Expected<Json> load(StringRef NameOrFile, StringRef From) {
    Expected<std::string> Path = locate(NameOrFile, From);
    if (!Path)
      return Path.takeError();
    if (any_of(Chain, [&](const std::string &Open) {
          return sys::fs::equivalent(Open, *Path);
        }))
      return createStringError("a cycle leads back to " + *Path);
    if (Chain.size() == MaxExtendsDepth)
      return createStringError("more than " + Twine(MaxExtendsDepth) +
                               " profiles extend one another");
    // Two cores may extend the same file; reading it again would let a short
    // chain take exponential time.
    if (auto Known = Loaded.find(*Path); Known != Loaded.end())
      return Known->second;
    Chain.push_back(*Path);
    scope_exit Leave([&] { Chain.pop_back(); });
    Expected<Json> Profile = loadFile(*Path);
    if (!Profile)
      return within(*Path, Profile.takeError());
    return Loaded[*Path] = *Profile;
  }

  Error apply(Json &Profile, StringRef Setting) {
    auto [Key, Text] = Setting.split('=');
    SmallVector<StringRef> Parts;
    Key.trim().split(Parts, '.', MaxKeyParts);
    if (Key.empty() || Text.empty())
      return createStringError("expected KEY=VALUE");
    if (Parts.back() == "extends")
      return createStringError("only a file can extend another; use --board");
    Json Patch =
        expectedToOptional(parseJson(Text)).value_or(Text.trim().str());
    for (StringRef Part : reverse(Parts))
      Patch = Json::object({{Part.str(), Patch}});
    if (Error Problem = conform(Patch, Schema))
      return Problem;
    Profile.merge_patch(Patch);
    return Error::success();
  }

  std::vector<std::string> files() const {
    auto Paths = make_first_range(Loaded);
    return {Paths.begin(), Paths.end()};
  }

private:
  Expected<std::string> locate(StringRef NameOrFile, StringRef From) const {
    SmallString<128> Path;
    if (NameOrFile.ends_with_insensitive(".json") || NameOrFile.contains('/')) {
      sys::path::append(Path, sys::path::is_absolute(NameOrFile) ? "" : From,
                        NameOrFile);
      return Path.str().str();
    }
    std::vector<std::string> Names = listBoards(Directory);
    if (!is_contained(Names, NameOrFile.lower()))
      return createStringError("unknown board '" + NameOrFile + "'; " +
                               suggest(NameOrFile, Names));
    sys::path::append(Path, Directory, NameOrFile.lower() + ".json");
    return Path.str().str();
  }

  Expected<Json> loadFile(const std::string &Path) {
    Expected<Json> Layer = readJson(Path);
    if (!Layer)
      return Layer;
    if (Error Problem = conform(*Layer, Schema))
      return Problem;
    StringRef From = sys::path::parent_path(Path);
    Expected<Json> Profile = takeBase(*Layer, From);
    if (!Profile)
      return within("extends", Profile.takeError());
    for (const char *Core : {"main", "accelerator"}) {
      if (!Layer->contains(Core) || !(*Layer)[Core].contains("extends"))
        continue;
      Expected<Json> Base = takeBase((*Layer)[Core], From);
      if (!Base)
        return within(Twine(Core) + ".extends", Base.takeError());
      (*Profile)[Core] = Base->value("main", Json::object());
    }
    (*Profile)["name"] = sys::path::stem(Path).str();
    Profile->erase("description");
    Profile->merge_patch(*Layer);
    Profile->erase("$schema");
    return Profile;
  }

  /// Removes the key `extends` from \p Layer, and loads what it names.
  Expected<Json> takeBase(Json &Layer, StringRef From) {
    Json Base = Layer["extends"];
    Layer.erase("extends");
    if (Base.is_null())
      return Json::object();
    return load(Base.get<std::string>(), From);
  }

  StringRef Directory;
  Json Schema;
  std::vector<std::string> Chain;
  std::map<std::string, Json> Loaded;
};

} // namespace

Expected<Board> loadBoard(StringRef Directory, StringRef NameOrFile,
                          ArrayRef<std::string> Settings) {
  std::string SchemaPath = (Directory + "/" + SchemaName + ".json").str();
  Expected<Json> Schema = readJson(SchemaPath);
  if (!Schema)
    return within(SchemaPath, Schema.takeError());
  Loader Profiles(Directory, std::move(*Schema));
  Expected<Json> Own = Profiles.load(NameOrFile, "");
  if (!Own)
    return Own.takeError();
  for (const std::string &Setting : Settings)
    if (Error Problem = Profiles.apply(*Own, Setting))
      return within("--set " + Setting, std::move(Problem));

  Json Profile = {
      {"maxBits", "auto"},    {"dma", "async"},        {"overflow", "float"},
      {"underflow", "float"}, {"precision", "auto"},   {"lutEntries", "auto"},
      {"fpu", "soft"},        {"verifyRanges", false}, {"headroom", 2}};
  Profile.merge_patch(*Own);
  Expected<Board> Result = parseBoard(printJson(Profile, 2));
  if (!Result)
    return within(NameOrFile, Result.takeError());
  Result->Files = Profiles.files();
  return Result;
}

std::vector<std::string> listBoards(StringRef Directory) {
  std::vector<std::string> Names;
  std::error_code Code;
  for (sys::fs::directory_iterator Entry(Directory, Code), End;
       Entry != End && !Code; Entry.increment(Code)) {
    StringRef Name = sys::path::stem(Entry->path());
    if (sys::path::extension(Entry->path()) == ".json" && Name != SchemaName)
      Names.push_back(Name.str());
  }
  sort(Names);
  return Names;
}

} // namespace taffo
