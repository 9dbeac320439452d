#include "AnnotationSyntax.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclGroup.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace taffo::driver {
namespace {

const AnnotateAttr *ownAnnotation(const Decl &Declared) {
  for (const AnnotateAttr *Each : Declared.specific_attrs<AnnotateAttr>())
    if (mayBeOurs(Each->getAnnotation()))
      return Each;
  return nullptr;
}

/// The type that \p Written is made of, as far as the source spells it out.
/// `auto` and template parameters end the walk: Clang gives `a * b` the typedef
/// of its operands, but nobody meant their range for the product.
QualType innerType(const Type &Written) {
  switch (Written.getTypeClass()) {
  case Type::Pointer:
  case Type::LValueReference:
  case Type::RValueReference:
    return Written.getPointeeType();
  case Type::ConstantArray:
  case Type::IncompleteArray:
  case Type::VariableArray:
    return cast<ArrayType>(Written).getElementType();
  case Type::Typedef:
  case Type::Using:
  case Type::Paren:
  case Type::Attributed:
  case Type::MacroQualified:
  case Type::Decayed:
    return Written.getLocallyUnqualifiedSingleStepDesugaredType();
  default:
    return {};
  }
}

const AnnotateAttr *typeAnnotation(QualType Written) {
  for (; !Written.isNull(); Written = innerType(*Written)) {
    const Decl *Named = nullptr;
    if (const auto *Alias = dyn_cast<TypedefType>(Written))
      Named = Alias->getDecl();
    else if (isa<TagType>(Written))
      Named = Written->getAsTagDecl();
    if (const AnnotateAttr *Found = Named ? ownAnnotation(*Named) : nullptr)
      return Found;
  }
  return nullptr;
}

bool hasAnnotatedArgument(QualType Written) {
  const auto *Instance =
      Written.getNonReferenceType()->getAs<TemplateSpecializationType>();
  return Instance && any_of(Instance->template_arguments(),
                            [](const TemplateArgument &Each) {
                              return Each.getKind() == TemplateArgument::Type &&
                                     (typeAnnotation(Each.getAsType()) ||
                                      hasAnnotatedArgument(Each.getAsType()));
                            });
}

QualType describedType(const DeclaratorDecl &Declared) {
  const auto *Function = dyn_cast<FunctionDecl>(&Declared);
  return Function ? Function->getDeclaredReturnType() : Declared.getType();
}

class Consumer : public ASTConsumer {
public:
  explicit Consumer(std::vector<CarriedAnnotation> &Carried)
      : Carried(Carried) {}

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *Each : Group)
      visit(*Each);
    return true;
  }
  void HandleTagDeclDefinition(TagDecl *Tag) override { visit(*Tag); }
  void HandleCXXStaticMemberVarInstantiation(VarDecl *Member) override {
    visit(*Member);
  }

  void HandleTranslationUnit(ASTContext &Ast) override {
    if (Ast.getDiagnostics().hasErrorOccurred())
      return;
    ASTNameGenerator Symbols(Ast);
    for (const DeclaratorDecl *Each : Waiting)
      carry(*Each, Symbols);
  }

private:
  /// A function's locals are among its declarations, so no statement is read.
  void visit(Decl &Each) {
    const SourceManager &Sources = Each.getASTContext().getSourceManager();
    if (Each.isInvalidDecl() || Each.isTemplated() ||
        Sources.isInSystemHeader(Each.getLocation()))
      return;
    if (auto *Function = dyn_cast<FunctionDecl>(&Each)) {
      bool Defined = Function->isThisDeclarationADefinition();
      if (Defined)
        inherit(*Function);
      for (ParmVarDecl *Param : Function->parameters())
        Defined ? inherit(*Param) : wait(*Param);
    } else if (auto *Field = dyn_cast<FieldDecl>(&Each)) {
      inherit(*Field);
      wait(*Field);
    } else if (auto *Variable = dyn_cast<VarDecl>(&Each);
               Variable && !isa<ParmVarDecl>(Variable)) {
      Variable->isThisDeclarationADefinition() ? inherit(*Variable)
                                               : wait(*Variable);
    }
    if (auto *Scope = dyn_cast<DeclContext>(&Each))
      for (Decl *Inner : Scope->noload_decls())
        visit(*Inner);
  }

  void inherit(DeclaratorDecl &Declared) {
    if (Declared.isImplicit() || ownAnnotation(Declared))
      return;
    ASTContext &Ast = Declared.getASTContext();
    if (const AnnotateAttr *Found = typeAnnotation(describedType(Declared))) {
      AnnotateAttr *Copy = Found->clone(Ast);
      Copy->setImplicit(true);
      Declared.addAttr(Copy);
    } else if (hasAnnotatedArgument(Declared.getType()) &&
               Warned.insert(&Declared).second) {
      DiagnosticsEngine &Engine = Ast.getDiagnostics();
      Engine.Report(Declared.getLocation(),
                    Engine.getCustomDiagID(
                        DiagnosticsEngine::Warning,
                        "the annotation of a type doesn't reach %0 through a "
                        "template argument; annotate %0 itself"))
          << &Declared;
    }
  }

  void wait(const DeclaratorDecl &Declared) {
    if (!Declared.isImplicit() &&
        (ownAnnotation(Declared) || typeAnnotation(Declared.getType())))
      Waiting.insert(&Declared);
  }

  void carry(const DeclaratorDecl &Declared, ASTNameGenerator &Symbols) {
    const AnnotateAttr *Own = ownAnnotation(Declared);
    PresumedLoc Place =
        Declared.getASTContext().getSourceManager().getPresumedLoc(
            Declared.getLocation());
    CarriedAnnotation Entry;
    Entry.Text =
        (Own ? Own : typeAnnotation(Declared.getType()))->getAnnotation();
    Entry.FromType = !Own || Own->isImplicit();
    Entry.Name = Declared.getNameAsString();
    Entry.File = Place.getFilename();
    Entry.Line = Place.getLine();
    if (const auto *Param = dyn_cast<ParmVarDecl>(&Declared)) {
      const auto *Function = dyn_cast<FunctionDecl>(Param->getDeclContext());
      if (!Function || Function->isDefined())
        return;
      Entry.Symbol = Symbols.getName(Function);
      // Debug information counts from one, and counts `this`.
      const auto *Method = dyn_cast<CXXMethodDecl>(Function);
      Entry.Parameter =
          Param->getFunctionScopeIndex() +
          (Method && Method->isImplicitObjectMemberFunction() ? 2 : 1);
    } else if (const auto *Variable = dyn_cast<VarDecl>(&Declared)) {
      if (Variable->hasDefinition())
        return;
      Entry.Symbol = Symbols.getName(Variable);
    }
    Carried.push_back(std::move(Entry));
  }

  std::vector<CarriedAnnotation> &Carried;
  llvm::SetVector<const DeclaratorDecl *> Waiting;
  llvm::DenseSet<const Decl *> Warned;
};

} // namespace

std::unique_ptr<ASTConsumer>
readAnnotationSyntax(std::vector<CarriedAnnotation> &Carried) {
  return std::make_unique<Consumer>(Carried);
}

} // namespace taffo::driver
