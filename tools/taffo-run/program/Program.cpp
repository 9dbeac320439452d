#include "program/Program.h"
#include "program/Failure.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace llvm::object;

namespace taffo::run {

struct Program::File {
  std::string Bytes;
  std::unique_ptr<ObjectFile> Object;
  std::unique_ptr<DWARFContext> Lines;
};

Program::Program() : Elf(std::make_unique<File>()) {}
Program::Program(Program &&) noexcept = default;
Program::~Program() = default;

std::string Symbol::readableName() const { return demangle(Name); }

template <typename Layout>
static Error readSegments(const ELFFile<Layout> &File,
                          std::vector<Segment> &Segments) {
  auto Headers = File.program_headers();
  if (!Headers)
    return Headers.takeError();
  for (const auto &Header : *Headers) {
    if (Header.p_type != ELF::PT_LOAD || Header.p_filesz == 0)
      continue;
    auto Contents = File.getSegmentContents(Header);
    if (!Contents)
      return Contents.takeError();
    Segments.push_back({Header.p_paddr, toStringRef(*Contents),
                        (Header.p_flags & ELF::PF_X) != 0});
  }
  if (Segments.empty())
    return failure("it has nothing to load; link it first");
  return Error::success();
}

static Error readSegments(const ObjectFile &Object,
                          std::vector<Segment> &Segments) {
  if (const auto *Narrow = dyn_cast<ELF32LEObjectFile>(&Object))
    return readSegments(Narrow->getELFFile(), Segments);
  if (const auto *Wide = dyn_cast<ELF64LEObjectFile>(&Object))
    return readSegments(Wide->getELFFile(), Segments);
  return failure("it is big-endian");
}

static Architecture architectureOf(const ObjectFile &Object) {
  switch (Object.getArch()) {
  case Triple::riscv32:
    return Architecture::Riscv32;
  case Triple::arm:
    return Architecture::Arm;
  case Triple::aarch64:
    return Architecture::AArch64;
  default:
    return Architecture::Other;
  }
}

Error Program::readSymbols() {
  for (ELFSymbolRef Entry : cast<ELFObjectFileBase>(*Elf->Object).symbols()) {
    Symbol Found;
    if (Error E = Entry.getName().moveInto(Found.Name))
      return E;
    if (Error E = Entry.getValue().moveInto(Found.Address))
      return E;
    Found.Bytes = Entry.getSize();
    if (Entry.getELFType() == ELF::STT_FUNC && Found.Bytes)
      Functions.push_back(Found);
    if (Entry.getBinding() != ELF::STB_LOCAL || !Symbols.contains(Found.Name))
      Symbols[Found.Name] = Found;
  }
  sort(Functions, [](const Symbol &A, const Symbol &B) {
    return std::tie(A.Address, A.Name) < std::tie(B.Address, B.Name);
  });
  for (SectionRef Section : Elf->Object->sections())
    if (expectedToOptional(Section.getName()) == ".taffo.board")
      return Section.getContents().moveInto(Profile.emplace());
  return Error::success();
}

Expected<Program> Program::parse(std::string Bytes, std::string Name) {
  Program Result;
  Result.Name = std::move(Name);
  File &Elf = *Result.Elf;
  Elf.Bytes = std::move(Bytes);
  auto ReadAll = [&]() -> Error {
    if (!Elf.Bytes.starts_with(ELF::ElfMagic))
      return failure("it isn't an ELF file");
    if (Error E = ObjectFile::createELFObjectFile({Elf.Bytes, "program"})
                      .moveInto(Elf.Object))
      return E;
    if (Error E = readSegments(*Elf.Object, Result.Segments))
      return E;
    return Result.readSymbols();
  };
  if (Error E = ReadAll())
    return failure("can't run {0}: {1}", Result.Name, toString(std::move(E)));
  Result.Machine = architectureOf(*Elf.Object);
  Result.Entry = cantFail(Elf.Object->getStartAddress()) & ~uint64_t{1};
  return Result;
}

Expected<Program> Program::read(const std::string &Path) {
  if (sys::fs::exists(Path) && !sys::fs::is_regular_file(Path))
    return failure("can't run {0}: it isn't a regular file", Path);
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return failure("can't read {0}: {1}", Path, Buffer.getError().message());
  return parse((*Buffer)->getBuffer().str(), Path);
}

Expected<Hardware> Program::hardware() const {
  if (!Profile)
    return failure(
        "{0} has no .taffo.board section; link it with "
        "'taffo --board NAME', and keep that section if you strip it",
        Name);
  Expected<Hardware> Board = Hardware::fromProfile(*Profile);
  if (!Board)
    return failure("{0}: the profile in .taffo.board is damaged: {1}", Name,
                   toString(Board.takeError()));
  bool IsRiscv =
      Board->Model == CoreModel::Cv32e40p || Board->Model == CoreModel::Ri5cy;
  if (Machine != (IsRiscv ? Architecture::Riscv32 : Architecture::Arm) ||
      (Board->IsCluster && !IsRiscv))
    return failure("{0}: the code doesn't match the timing model of board "
                   "'{1}'",
                   Name, Board->Name);
  return Board;
}

const Symbol *Program::symbol(StringRef SymbolName) const {
  auto Found = Symbols.find(SymbolName);
  return Found == Symbols.end() ? nullptr : &Found->second;
}

const Symbol *Program::functionAt(uint64_t Address) const {
  auto After = partition_point(
      Functions, [&](const Symbol &F) { return F.Address <= Address; });
  // Hand-written routines overlap, so the nearest may end too soon.
  for (int Tries = 8; Tries && After != Functions.begin(); --Tries)
    if ((--After)->contains(Address))
      return &*After;
  return nullptr;
}

static bool isCopyOf(StringRef SymbolName, StringRef SourceName) {
  std::string Original = SymbolName.split('.').first.str();
  if (SymbolName == SourceName || Original == SourceName)
    return true;
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Original.c_str()) || !Demangler.isFunction())
    return false;
  auto Take = [](char *Text) {
    std::string Result = Text ? Text : "";
    std::free(Text);
    return Result;
  };
  std::string Qualified =
      "::" + Take(Demangler.getFunctionDeclContextName(nullptr, nullptr)) +
      "::" + Take(Demangler.getFunctionBaseName(nullptr, nullptr));
  return Qualified.ends_with("::" + SourceName.str()) ||
         Take(Demangler.getFunctionName(nullptr, nullptr)) == SourceName;
}

std::vector<Symbol> Program::copiesOf(StringRef SourceName) const {
  std::vector<Symbol> Copies;
  if (SourceName.empty())
    return Copies;
  for (const Symbol &Function : Functions)
    if (isCopyOf(Function.Name, SourceName))
      Copies.push_back(Function);
  return Copies;
}

StringRef Program::between(StringRef First, StringRef Last) const {
  const Symbol *Begin = symbol(First), *End = symbol(Last);
  if (!Begin || !End)
    return {};
  for (const Segment &Part : Segments)
    if (Begin->Address - Part.LoadAddress < Part.Contents.size())
      return Part.Contents.substr(Begin->Address - Part.LoadAddress,
                                  End->Address - Begin->Address);
  return {};
}

std::string Program::describe(uint64_t Address) const {
  const Symbol *Function = functionAt(Address);
  if (!Function)
    return text("the code at {0:x8}", Address);
  if (!Elf->Lines)
    Elf->Lines = DWARFContext::create(
        *Elf->Object, DWARFContext::ProcessDebugRelocations::Ignore, nullptr,
        "", consumeError, consumeError);
  std::optional<DILineInfo> Line = Elf->Lines->getLineInfoForAddress(
      {Address, SectionedAddress::UndefSection},
      DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath);
  if (!Line || !Line->Line)
    return Function->readableName();
  return text("{0} ({1}:{2})", Function->readableName(), Line->FileName,
              Line->Line);
}

} // namespace taffo::run
