// Wrongly hiding a symbol breaks the program, and wrongly keeping one only
// leaves it float. So every member of a native archive counts, whether or not
// the linker would take it, and so does every word of a linker script.

#include "LinkInputs.h"
#include "ObjectFiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace taffo::driver {
namespace {

/// Options whose value names neither an input nor a symbol.
constexpr StringLiteral Irrelevant[] = {"o",
                                        "output",
                                        "m",
                                        "z",
                                        "h",
                                        "soname",
                                        "rpath",
                                        "rpath-link",
                                        "Map",
                                        "dynamic-linker",
                                        "plugin",
                                        "plugin-opt",
                                        "dependency-file",
                                        "hash-style",
                                        "sysroot"};

/// Options whose value may be the next word, and matters as more than a word.
constexpr StringLiteral Valued[] = {
    "L", "l", "T", "wrap", "library-path", "library", "script"};

struct LinkerOption {
  /// Without its dashes; empty for an input.
  StringRef Name;
  StringRef Value;
  /// The last word that spells it.
  StringRef Word;
};

std::vector<LinkerOption> splitLinkerArgs(const Words &Args) {
  std::vector<LinkerOption> Options;
  for (size_t I = 0; I < Args.size(); ++I) {
    StringRef Word = Args[I];
    auto [Name, Value] = Word.ltrim('-').split('=');
    bool Known = is_contained(Irrelevant, Name) || is_contained(Valued, Name);
    if (!Word.starts_with("-")) {
      Options.push_back({"", Word, Word});
    } else if (Known && !Word.contains('=') && I + 1 < Args.size()) {
      ++I;
      Options.push_back({Name, Args[I], Args[I]});
    } else if (!Known && Word.size() > 2 &&
               StringRef("LlTu").contains(Word[1])) {
      Options.push_back({Word.substr(1, 1), Word.substr(2), Word});
    } else {
      Options.push_back({Name, Value, Word});
    }
  }
  return Options;
}

std::string withoutComments(StringRef Script) {
  std::string Text;
  while (!Script.empty()) {
    auto [Before, After] = Script.split("/*");
    Text += Before.str() + " ";
    Script = After.split("*/").second;
  }
  return Text;
}

class Reader {
public:
  Reader(Session &Run, StringMap<Unit> Compiled)
      : Run(Run), Compiled(std::move(Compiled)) {}

  Expected<LinkInputs> read(const Words &Args) {
    std::vector<LinkerOption> Options = splitLinkerArgs(Args);
    for (const LinkerOption &Option : Options)
      if (Option.Name == "L" || Option.Name == "library-path")
        SearchPath.push_back(Option.Value.str());
    for (const LinkerOption &Option : Options)
      if (Error Problem = readOption(Option))
        return Problem;
    // GCC's LTO objects don't list what they refer to.
    if (Objects.Wanted.contains("__gnu_lto_slim") ||
        Libraries.Wanted.contains("__gnu_lto_slim"))
      widenScope(Exports::All);
    takeWantedMembers();
    redirectWrapped();
    keepOverridden();
    Result.Visible.Names = std::move(Libraries.Wanted);
    for (const StringSet<> *Names : {&Objects.Wanted, &Objects.Defined})
      Result.Visible.Names.insert_range(Names->keys());
    Result.DeviceObjects = std::move(Objects.DeviceObjects);
    append(Result.DeviceObjects, Libraries.DeviceObjects);
    return std::move(Result);
  }

private:
  Error readOption(const LinkerOption &Option) {
    auto Is = [&](std::initializer_list<StringRef> Names) {
      return is_contained(Names, Option.Name);
    };
    if (Is({"l", "library"}))
      return readLibrary(Option.Value, Option.Word);
    if (Is({"static", "Bstatic", "Bdynamic"}))
      Static = Option.Name != "Bdynamic";
    else if (Is({"whole-archive", "no-whole-archive"}))
      WholeArchive = Option.Name == "whole-archive";
    else if (Is({"r", "relocatable"}))
      widenScope(Exports::All);
    else if (Is({"shared", "E", "export-dynamic"}))
      widenScope(Exports::Visible);
    else if (Is({"wrap"}))
      Wrapped.push_back(Option.Value.str());
    else if (!Is({"L", "library-path"}) &&
             !is_contained(Irrelevant, Option.Name))
      return readFileOrSymbols(Option.Value.ltrim('@'), Option.Word);
    return Error::success();
  }

  void widenScope(Exports::Extent Scope) {
    Result.Visible.Scope = std::max(Result.Visible.Scope, Scope);
  }

  std::optional<std::string> search(ArrayRef<std::string> Names) const {
    for (const std::string &Folder : SearchPath)
      for (const std::string &Name : Names)
        if (std::string Path = Folder + "/" + Name;
            sys::fs::is_regular_file(Path))
          return Path;
    return std::nullopt;
  }

  Error readLibrary(StringRef Name, StringRef Word) {
    Words Files = {("lib" + Name + ".so").str(), ("lib" + Name + ".a").str()};
    if (Name.consume_front(":"))
      Files = {Name.str()};
    else if (Static)
      Files.erase(Files.begin());
    if (std::optional<std::string> Path = search(Files))
      return readFile(*Path, Word);
    // The linker may know of more folders.
    widenScope(Exports::All);
    return Error::success();
  }

  Error readFileOrSymbols(StringRef Value, StringRef Word) {
    if (auto Found = Compiled.find(Value); Found != Compiled.end()) {
      Result.Units.push_back(std::move(Found->second));
      Result.Replaced[Word] = "";
      return Error::success();
    }
    // A symbol may have the name of a file, so a plain word counts as both.
    if (!Value.contains('/'))
      mention(Value);
    if (sys::fs::is_regular_file(Value))
      return readFile(Value.str(), Word);
    if (std::optional<std::string> Path = search({Value.str()}))
      return readFile(*Path, Word);
    return Error::success();
  }

  void mention(StringRef Text) {
    forEachWord(Text, [&](StringRef Word) { Objects.Wanted.insert(Word); });
  }

  Error readFile(const std::string &Path, StringRef Word) {
    if (!Seen.insert(Path).second)
      return Error::success();
    auto Buffer = MemoryBuffer::getFile(Path, false, false);
    if (!Buffer)
      return createFileError(Path, Buffer.getError());
    switch (identify_magic((*Buffer)->getBuffer())) {
    case file_magic::bitcode:
      Result.Replaced[Word] = "";
      return readUnit(Run, **Buffer).moveInto(Result.Units.emplace_back());
    case file_magic::archive:
      return visitMembers(Path, [&](ArrayRef<ArchiveMember> Members) {
        return readArchive(Path, Word, Members);
      });
    case file_magic::elf_relocatable:
      return readNative(Objects, **Buffer, /*Required=*/true);
    case file_magic::elf_shared_object:
      return readNative(Libraries, **Buffer, Word == Path);
    case file_magic::unknown:
      return readScript(withoutComments((*Buffer)->getBuffer()));
    default:
      return Error::success();
    }
  }

  /// A linker passes over a library for another processor that -l finds, so
  /// only a \p Required one is an error.
  Error readNative(NativeSymbols &Into, MemoryBufferRef File, bool Required) {
    Expected<Triple::ArchType> Found = Into.add(File);
    if (!Found)
      return Found.takeError();

    if (!Required || !Run.Profile.Main.isBareMetal() ||
        *Found == objectArch(Run.Profile.Main.Triple))
      return Error::success();
    return createStringError(File.getBufferIdentifier() + " holds " +
                             Triple::getArchTypeName(*Found) +
                             " code, which board '" + Run.Profile.Name +
                             "' can't run; build it for that board, in CMake "
                             "with taffo_add_library");
  }

  Error readArchive(const std::string &Path, StringRef Word,
                    ArrayRef<ArchiveMember> Members) {
    std::vector<ArchiveMember> Native;
    for (const ArchiveMember &Member : Members) {
      if (isBitcodeFile(Member.Bytes)) {
        std::string Name = Path + "(" + Member.Name + ")";
        Unit &Slot = (WholeArchive ? Result.Units : Lazy).emplace_back();
        if (Error Problem = readUnit(Run, {Member.Bytes, Name}).moveInto(Slot))
          return Problem;
        continue;
      }
      Native.push_back(Member);
      if (identify_magic(Member.Bytes) == file_magic::elf_relocatable)
        if (Error Problem = readNative(WholeArchive ? Objects : Libraries,
                                       {Member.Bytes, Path}, Word == Path))
          return Problem;
    }
    if (Native.size() == Members.size())
      return Error::success();
    std::string &StandIn = Result.Replaced[Word];
    if (Error Problem = Run.scratchFile("a").moveInto(StandIn))
      return Problem;
    return writeArchive(StandIn, Native);
  }

  /// Also follows the files that INPUT, GROUP and INCLUDE may name.
  Error readScript(const std::string &Text) {
    SmallVector<StringRef> Tokens;
    SplitString(Text, Tokens, " \t\r\n(),;\"");
    StringRef Previous;
    for (StringRef Token : Tokens) {
      bool IsFile = std::exchange(Previous, Token) == "INCLUDE" ||
                    Token.ends_with(".a") || Token.ends_with(".o") ||
                    Token.contains(".so");
      // A pattern in a list of exports may match anything.
      if (Token.size() > 1 && isAlpha(Token[0]) && Token.ends_with("*") &&
          !Token.contains('.') && !StringRef(Text).contains("SECTIONS"))
        widenScope(Exports::Visible);
      if (Token.consume_front("-l")) {
        if (Error Problem = readLibrary(Token, ""))
          return Problem;
      } else if (!IsFile) {
        mention(Token);
      } else if (Error Problem = readFileOrSymbols(Token, "")) {
        return Problem;
      }
    }
    return Error::success();
  }

  /// Takes archived units for as long as they define something missing.
  void takeWantedMembers() {
    if (Lazy.empty())
      return;
    StringSet<> Wanted = Libraries.Wanted;
    Wanted.insert_range(Objects.Wanted.keys());
    Wanted.insert("main");
    for (const std::string &Name : Wrapped)
      Wanted.insert("__wrap_" + Name);
    StringSet<> Defined = Objects.Defined;
    for (size_t Next = 0;;) {
      for (; Next < Result.Units.size(); ++Next)
        for (GlobalValue &Symbol :
             Result.Units[Next].Main.Code->global_values())
          if (!Symbol.hasLocalLinkage())
            (Symbol.isDeclarationForLinker() ? Wanted : Defined)
                .insert(Symbol.getName());
      auto Member = find_if(Lazy, [&](const Unit &Candidate) {
        return any_of(Candidate.Main.Code->global_values(),
                      [&](const GlobalValue &Symbol) {
                        return !Symbol.hasLocalLinkage() &&
                               !Symbol.isDeclarationForLinker() &&
                               Wanted.contains(Symbol.getName()) &&
                               !Defined.contains(Symbol.getName());
                      });
      });
      if (Member == Lazy.end())
        return;
      Result.Units.push_back(std::move(*Member));
      Lazy.erase(Member);
    }
  }

  /// A library's interrupt handler replaces the start-up code's weak one.
  void keepOverridden() {
    for (const Unit &Each : Result.Units)
      for (const GlobalValue &Symbol : Each.Main.Code->global_values())
        if (Symbol.isInterposable() &&
            Libraries.Defined.contains(Symbol.getName()))
          Libraries.Wanted.insert(Symbol.getName());
  }

  /// A linker wraps only undefined symbols, and linking the units would define
  /// those that one unit takes from another.
  void redirectWrapped() {
    for (const std::string &Name : Wrapped) {
      Objects.Wanted.insert_range(Words{Name, "__wrap_" + Name});
      for (Unit &Each : Result.Units) {
        Module &Code = *Each.Main.Code;
        Function *Callee = Code.getFunction(Name);
        if (Callee && Callee->isDeclaration())
          Callee->replaceAllUsesWith(
              Code.getOrInsertFunction("__wrap_" + Name,
                                       Callee->getFunctionType())
                  .getCallee());
      }
    }
  }

  Session &Run;
  StringMap<Unit> Compiled;
  LinkInputs Result;
  /// Native code that is linked for certain, and code that may be.
  NativeSymbols Objects;
  NativeSymbols Libraries;
  std::vector<Unit> Lazy;
  Words SearchPath;
  Words Wrapped;
  StringSet<> Seen;
  bool Static = false;
  bool WholeArchive = false;
};

} // namespace

Expected<LinkInputs> readLinkInputs(Session &Run, const Words &LinkerArgs,
                                    StringMap<Unit> Compiled) {
  return Reader(Run, std::move(Compiled)).read(LinkerArgs);
}

} // namespace taffo::driver
