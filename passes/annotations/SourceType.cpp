#include "annotations/SourceType.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace taffo {
namespace {

bool isPointer(const DIType &Type) {
  return Type.getTag() == dwarf::DW_TAG_pointer_type ||
         Type.getTag() == dwarf::DW_TAG_reference_type ||
         Type.getTag() == dwarf::DW_TAG_rvalue_reference_type;
}

unsigned encodingOf(const DIType *Type) {
  const auto *Basic = dyn_cast_or_null<DIBasicType>(Type);
  return Basic ? Basic->getEncoding() : 0;
}

bool isStandardContainer(const DIType &Type) {
  const DIScope *Outermost = Type.getScope();
  while (Outermost && isa_and_nonnull<DINamespace>(Outermost->getScope()))
    Outermost = Outermost->getScope();
  return Outermost && Outermost->getName() == "std" &&
         is_contained(
             {"vector", "unique_ptr", "shared_ptr", "span", "valarray"},
             Type.getName().split('<').first);
}

std::optional<SourceType::Member> firstPointerIn(SourceType Record) {
  for (SourceType::Member &Each : Record.members()) {
    if (Each.Type.kind() == SourceType::Pointer)
      return Each;
    if (auto Inner = Each.Type.kind() == SourceType::Record
                         ? firstPointerIn(Each.Type)
                         : std::nullopt) {
      Inner->Offset += Each.Offset;
      return Inner;
    }
  }
  return std::nullopt;
}

} // namespace

SourceType::SourceType(const DIType *Named) : Type(Named) {
  while (isa_and_nonnull<DIDerivedType>(Type) && !isPointer(*Type))
    Type = cast<DIDerivedType>(Type)->getBaseType();
}

SourceType::Kind SourceType::kind() const {
  if (!Type || Type->isForwardDecl())
    return Unknown;
  if (isPointer(*Type))
    return Pointer;
  switch (Type->getTag()) {
  case dwarf::DW_TAG_array_type:
    return Array;
  case dwarf::DW_TAG_structure_type:
  case dwarf::DW_TAG_class_type:
  case dwarf::DW_TAG_union_type:
    return Record;
  default:
    return encodingOf(Type) == dwarf::DW_ATE_complex_float && !IsHalf ? Record
                                                                      : Number;
  }
}

int64_t SourceType::bytes() const {
  return Type ? static_cast<int64_t>(Type->getSizeInBits() / (IsHalf ? 16 : 8))
              : 0;
}

bool SourceType::isReal() const {
  return (IsHalf || encodingOf(Type) == dwarf::DW_ATE_float) &&
         (bytes() == sizeof(float) || bytes() == sizeof(double));
}

bool SourceType::isInteger() const {
  return isUnsigned() || encodingOf(Type) == dwarf::DW_ATE_signed ||
         encodingOf(Type) == dwarf::DW_ATE_signed_char;
}

bool SourceType::isUnsigned() const {
  return encodingOf(Type) == dwarf::DW_ATE_unsigned ||
         encodingOf(Type) == dwarf::DW_ATE_unsigned_char;
}

std::string SourceType::name() const {
  return Type && !Type->getName().empty() ? "'" + Type->getName().str() + "'"
                                          : "its type";
}

SourceType SourceType::element() const {
  if (const auto *Derived = dyn_cast<DIDerivedType>(Type))
    return SourceType(Derived->getBaseType());
  return SourceType(cast<DICompositeType>(Type)->getBaseType());
}

std::vector<SourceType::Member> SourceType::members() const {
  const auto *Composite = dyn_cast<DICompositeType>(Type);
  if (!Composite) {
    SourceType Half = *this;
    Half.IsHalf = true;
    return {{"real", 0, Half, false}, {"imag", Half.bytes(), Half, false}};
  }
  std::vector<Member> Members;
  for (const DINode *Element : Composite->getElements()) {
    const auto *Field = dyn_cast<DIDerivedType>(Element);
    if (!Field || Field->isStaticMember() || Field->isArtificial() ||
        (Field->getTag() != dwarf::DW_TAG_member &&
         Field->getTag() != dwarf::DW_TAG_inheritance))
      continue;
    SourceType Inner(Field->getBaseType());
    if (Field->getTag() == dwarf::DW_TAG_inheritance &&
        Inner.kind() == Record && Inner.members().empty())
      continue;
    Members.push_back({Field->getName().str(),
                       static_cast<int64_t>(Field->getOffsetInBits() / 8),
                       Inner, Field->isBitField()});
  }
  return Members;
}

std::optional<SourceType::Member> SourceType::ownedData() const {
  return isStandardContainer(*Type) ? firstPointerIn(*this) : std::nullopt;
}

} // namespace taffo
