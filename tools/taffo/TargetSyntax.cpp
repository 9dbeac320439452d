// Pointers and longs have 8 bytes on the host and 4 on the device. Both are
// little-endian, so the device can read such a scalar, or such a field once it
// is padded, from the first half of the host's. An array of them can't work,
// and neither can writing one whose other half the host would then misread.

#include "TargetSyntax.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/Mangle.h"
#include "clang/AST/RecordLayout.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace taffo::driver {
namespace {

enum class Direction : uint8_t { ToDevice, Both, ToHost };

class LayoutPrinter {
public:
  LayoutPrinter(const ASTContext &Ast, Direction Way) : Ast(Ast), Way(Way) {}

  /// The data that \p Item names, and how the device finds it.
  MappedItem describe(const Expr *Item) {
    Item = Item->IgnoreParenImpCasts();
    QualType Data = typeOf(Item);
    print(Data);
    std::string Name;
    while (const Expr *Base = printStep(Item, Name))
      Item = Base->IgnoreParenImpCasts();
    const auto *Variable = dyn_cast<DeclRefExpr>(Item);
    return {(Variable ? Variable->getDecl()->getNameAsString() : "this") + Name,
            Data.getAsString(), Text};
  }

private:
  static QualType typeOf(const Expr *Item) {
    return isa<ArraySectionExpr>(Item)
               ? ArraySectionExpr::getBaseOriginalType(Item)
               : Item->getType();
  }

  /// Returns what \p Item is a part of.
  const Expr *printStep(const Expr *Item, std::string &Name) {
    if (const auto *Member = dyn_cast<MemberExpr>(Item)) {
      if (isa<FieldDecl>(Member->getMemberDecl()))
        Out << '@' << Ast.getFieldOffset(Member->getMemberDecl());
      Name = "." + Member->getMemberDecl()->getNameAsString() + Name;
      return Member->getBase();
    }
    const Expr *Base = nullptr;
    if (const auto *Section = dyn_cast<ArraySectionExpr>(Item))
      Base = Section->getBase();
    else if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Item))
      Base = Element->getBase();
    else if (const auto *Target = dyn_cast<UnaryOperator>(Item))
      return Target->getSubExpr();
    if (Base)
      printSize(typeOf(Item));
    return Base;
  }

  void printSize(QualType Data) {
    Data = Ast.getBaseElementType(Data);
    if (!Data->isIncompleteType())
      Out << '#' << Ast.getTypeSize(Data);
  }

  void print(QualType Data) {
    Data = Data.getNonReferenceType();
    if (Data->isArrayType()) {
      printSize(Data);
      print(Ast.getBaseElementType(Data));
    } else if (const auto *Complex = Data->getAs<ComplexType>()) {
      print(Complex->getElementType());
    } else if (Data->isRealFloatingType()) {
      Out << 'f'
          << llvm::APFloat::SemanticsToEnum(Ast.getFloatTypeSemantics(Data));
    } else if (const RecordDecl *Record = Data->getAsRecordDecl()) {
      printRecord(Data, Record->getDefinition());
    } else if (Data->isIntegralOrEnumerationType()) {
      // An unsigned value that went to the device keeps its upper half of
      // zeros.
      if (Way == Direction::ToHost ||
          (Way == Direction::Both && Data->isSignedIntegerOrEnumerationType()))
        printSize(Data);
    }
  }

  void printRecord(QualType Data, const RecordDecl *Record) {
    if (!Record)
      return;
    printSize(Data);
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
      for (const CXXBaseSpecifier &Base : Class->bases())
        print(Base.getType());
    for (const FieldDecl *Field : Record->fields()) {
      Out << '@' << Ast.getFieldOffset(Field);
      if (!Field->getType()->isReferenceType())
        print(Field->getType());
    }
  }

  const ASTContext &Ast;
  Direction Way;
  std::string Text;
  llvm::raw_string_ostream Out{Text};
};

Direction directionOf(const OMPClause &Clause) {
  const auto *Map = dyn_cast<OMPMapClause>(&Clause);
  if (Map ? Map->getMapType() == OMPC_MAP_from : isa<OMPFromClause>(Clause))
    return Direction::ToHost;
  return Map && Map->getMapType() == OMPC_MAP_tofrom ? Direction::Both
                                                     : Direction::ToDevice;
}

class Visitor : public DynamicRecursiveASTVisitor {
public:
  Visitor(ASTContext &Ast, TargetSyntax &Result)
      : Ast(Ast), Result(Result), Symbols(Ast) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(Decl *Each) override {
    if (!Each || Ast.getSourceManager().isInSystemHeader(Each->getLocation()))
      return true;
    Result.UsesDevice |= Each->hasAttr<OMPDeclareTargetDeclAttr>();
    auto *Function = dyn_cast<FunctionDecl>(Each);
    llvm::SaveAndRestore Inside(Current, Function ? Function : Current);
    return DynamicRecursiveASTVisitor::TraverseDecl(Each);
  }

  bool VisitStmt(Stmt *Each) override {
    const auto *Directive = dyn_cast<OMPExecutableDirective>(Each);
    if (!Directive || !Current || Current->isDependentContext())
      return true;
    OpenMPDirectiveKind Kind = Directive->getDirectiveKind();
    bool Runs = isOpenMPTargetExecutionDirective(Kind);
    if (!Runs && !isOpenMPTargetDataManagementDirective(Kind))
      return true;
    Result.UsesDevice = true;
    if (Runs)
      Result.Parents[placeOf(Each->getBeginLoc())].push_back(
          Symbols.getName(Current));
    for (const OMPClause *Clause : Directive->clauses())
      if (isa<OMPMapClause, OMPToClause, OMPFromClause, OMPFirstprivateClause>(
              Clause))
        for (const Stmt *Item : Clause->children())
          Result.Mapped[placeOf(Item->getBeginLoc())].push_back(
              LayoutPrinter(Ast, directionOf(*Clause))
                  .describe(cast<Expr>(Item)));
    return true;
  }

private:
  std::string placeOf(SourceLocation Location) const {
    const SourceManager &Sources = Ast.getSourceManager();
    return Sources.getExpansionLoc(Location).printToString(Sources);
  }

  ASTContext &Ast;
  TargetSyntax &Result;
  ASTNameGenerator Symbols;
  FunctionDecl *Current = nullptr;
};

/// Whether \p Data, seen on the device, is a scalar of 8 bytes on the host.
bool isWiderOnHost(QualType Data) {
  for (const auto *Alias = Data->getAs<TypedefType>(); Alias;
       Alias = Alias->desugar()->getAs<TypedefType>())
    if (llvm::is_contained(
            {"size_t", "ssize_t", "ptrdiff_t", "intptr_t", "uintptr_t"},
            Alias->getDecl()->getName()))
      return true;
  return Data->isPointerType() || Data->isReferenceType() ||
         Data->isSpecificBuiltinType(BuiltinType::Long) ||
         Data->isSpecificBuiltinType(BuiltinType::ULong);
}

class Consumer : public ASTConsumer {
public:
  explicit Consumer(TargetSyntax &Result) : Result(Result) {}

  void HandleTagDeclDefinition(TagDecl *Tag) override {
    constexpr unsigned HostWordBytes = 8;
    ASTContext &Ast = Tag->getASTContext();
    const auto *Record = dyn_cast<RecordDecl>(Tag);
    // Libraries were built with their structs as they are.
    if (!Record || !Ast.getLangOpts().OpenMPIsTargetDevice ||
        Record->isDependentContext() || Record->hasAttr<PackedAttr>() ||
        Ast.getSourceManager().isInSystemHeader(Tag->getLocation()))
      return;
    bool FollowsWide = false;
    for (FieldDecl *Field : Record->fields()) {
      bool IsWide = isWiderOnHost(Field->getType());
      if (std::exchange(FollowsWide, IsWide) || IsWide)
        Field->addAttr(AlignedAttr::CreateImplicit(
            Ast, true,
            IntegerLiteral::Create(Ast,
                                   Ast.MakeIntValue(HostWordBytes, Ast.IntTy),
                                   Ast.IntTy, Field->getLocation())));
    }
  }

  void HandleTranslationUnit(ASTContext &Ast) override {
    if (!Ast.getDiagnostics().hasErrorOccurred())
      Visitor(Ast, Result).TraverseAST(Ast);
  }

private:
  TargetSyntax &Result;
};

/// Calls \p Visit with each place and the elements that both sides have there.
template <typename Map, typename Callback>
void forEachPair(const Map &Host, const Map &Device, Callback Visit) {
  for (const auto &[Place, OnHost] : Host)
    if (auto OnDevice = Device.find(Place); OnDevice != Device.end())
      for (const auto &[First, Second] : llvm::zip(OnHost, OnDevice->second))
        Visit(Place, First, Second);
}

} // namespace

std::unique_ptr<ASTConsumer> readTargetSyntax(TargetSyntax &Result) {
  return std::make_unique<Consumer>(Result);
}

ParentNames matchParents(const TargetSyntax &Host, const TargetSyntax &Device) {
  ParentNames Names;
  forEachPair(
      Host.Parents, Device.Parents,
      [&](StringRef, const std::string &OnHost, const std::string &OnDevice) {
        if (OnHost != OnDevice)
          Names[OnHost] = OnDevice;
      });
  return Names;
}

llvm::Error checkLayouts(const TargetSyntax &Host, const TargetSyntax &Device) {
  llvm::Error Problems = llvm::Error::success();
  forEachPair(Host.Mapped, Device.Mapped,
              [&](StringRef Place, const MappedItem &OnHost,
                  const MappedItem &OnDevice) {
                if (OnHost.Layout != OnDevice.Layout)
                  Problems = llvm::joinErrors(
                      std::move(Problems),
                      llvm::createStringError(
                          Place + ": '" + OnHost.Name +
                          "' can't be mapped: its type '" + OnHost.Type +
                          "' is laid out differently on the accelerator, where "
                          "long and "
                          "pointers have 32 bits; use int32_t, int64_t, float "
                          "or double"));
              });
  return Problems;
}

} // namespace taffo::driver
