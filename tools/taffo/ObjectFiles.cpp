#include "ObjectFiles.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;
using namespace llvm::object;

namespace taffo::driver {
namespace {

Error addSymbol(NativeSymbols &Symbols, const SymbolRef &Symbol,
                bool InSharedLibrary) {
  Expected<uint32_t> Flags = Symbol.getFlags();
  if (!Flags)
    return Flags.takeError();
  if (!(*Flags & SymbolRef::SF_Global))
    return Error::success();
  Expected<StringRef> Name = Symbol.getName();
  if (!Name)
    return Name.takeError();
  // A shared library refers to its own definitions through relocations, which
  // is how a program's malloc replaces the C library's.
  bool Wanted =
      InSharedLibrary || *Flags & (SymbolRef::SF_Undefined |
                                   SymbolRef::SF_Weak | SymbolRef::SF_Common);
  (Wanted ? Symbols.Wanted : Symbols.Defined).insert(*Name);
  return Error::success();
}

Error addSharedLibrary(NativeSymbols &Symbols, const ObjectFile &File) {
  for (const SectionRef &Section : File.dynamic_relocation_sections())
    for (const RelocationRef &Relocation : Section.relocations())
      if (symbol_iterator Symbol = Relocation.getSymbol();
          Symbol != File.symbol_end())
        if (Error Problem = addSymbol(Symbols, *Symbol, true))
          return Problem;
  return Error::success();
}

Error addObject(NativeSymbols &Symbols, const ObjectFile &File) {
  for (const SymbolRef &Symbol : File.symbols())
    if (Error Problem = addSymbol(Symbols, Symbol, false))
      return Problem;
  for (const SectionRef &Section : File.sections()) {
    if (expectedToOptional(Section.getName()) != DeviceSection)
      continue;
    Expected<StringRef> Bytes = Section.getContents();
    if (!Bytes)
      return Bytes.takeError();
    Symbols.DeviceObjects.push_back(Bytes->str());
  }
  return Error::success();
}

} // namespace

Expected<Triple::ArchType> NativeSymbols::add(MemoryBufferRef File) {
  auto Object = ObjectFile::createELFObjectFile(File);
  Error Problem = !Object ? Object.takeError()
                  : (*Object)->isRelocatableObject()
                      ? addObject(*this, **Object)
                      : addSharedLibrary(*this, **Object);
  if (Problem)
    return createFileError(File.getBufferIdentifier(), std::move(Problem));
  return (*Object)->getArch();
}

Error NativeSymbols::addArchive(const std::string &Path) {
  return visitMembers(Path, [&](ArrayRef<ArchiveMember> Members) -> Error {
    for (const ArchiveMember &Member : Members)
      if (Error Problem = add({Member.Bytes, Path}).takeError())
        return Problem;
    return Error::success();
  });
}

Error visitMembers(const std::string &Path,
                   function_ref<Error(ArrayRef<ArchiveMember>)> Visit) {
  auto Buffer = MemoryBuffer::getFile(Path, false, false);
  if (!Buffer)
    return createFileError(Path, Buffer.getError());
  auto Library = Archive::create(**Buffer);
  if (!Library)
    return createFileError(Path, Library.takeError());
  std::vector<ArchiveMember> Members;
  Error Walk = Error::success();
  Error Read = Error::success();
  for (const Archive::Child &Child : (*Library)->children(Walk)) {
    if (Expected<MemoryBufferRef> Member = Child.getMemoryBufferRef())
      Members.push_back(
          {Member->getBufferIdentifier().str(), Member->getBuffer()});
    else
      Read = joinErrors(std::move(Read), Member.takeError());
  }
  if (Error Problem = joinErrors(std::move(Walk), std::move(Read)))
    return createFileError(Path, std::move(Problem));
  return Visit(Members);
}

Error writeArchive(StringRef Path, ArrayRef<ArchiveMember> Members) {
  std::vector<NewArchiveMember> New;
  for (const ArchiveMember &Member : Members)
    New.emplace_back(MemoryBufferRef(Member.Bytes, Member.Name));
  return llvm::writeArchive(Path, New, SymtabWritingMode::NormalSymtab,
                            Archive::K_GNU, /*Deterministic=*/true,
                            /*Thin=*/false);
}

Triple::ArchType objectArch(StringRef Name) {
  Triple Target(Name);
  return Target.isThumb() ? Triple::arm : Target.getArch();
}

bool isBitcodeFile(StringRef Bytes) {
  return identify_magic(Bytes) == file_magic::bitcode;
}

} // namespace taffo::driver
