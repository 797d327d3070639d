// Precompiles the headers that a command line forces on its input, and those that the input includes.
#include "clang_action.h"
#include "lost_state.h"
#include "replace.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Sema/Sema.h"
#include "clang/Serialization/ASTWriter.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace wavesmith;

namespace {

struct Pragma {
  Slice file;
  Slice text;
};

// What the headers hold, or leave behind, of the things that a precompiled header does not reproduce.
struct Findings {
  bool usesClockOrCounter = false;
  bool leavesFloatPragma = false;
  bool leavesVisibilityPragma = false;
  bool hostUsesDeviceSymbol = false;
  bool hasUnnamedClass = false;
  uint32_t unnamedSystemClasses = 0;
  bool undefinesBuiltInMacro = false;
  bool usesPlaceInInput = false;
  bool awaitsUse = false;
  // Rust's answer.
  bool isEligible = false;
};

struct PrecompileSinks {
  // Told every identifier that the preprocessor met, even after an error.
  Sink identifier;
  // Told the name, if it has a plain one, of all that is emitted whether or not it is used.
  Sink definition;
  Callback<Pragma> pragma;
  Callback<Findings> judge;
  // Given the precompiled header, if the text has no errors and is eligible.
  Sink out;
};

// Set while a precompiled header is written.
thread_local bool isWriting = false;

class DirectiveWatcher final : public PPCallbacks {
public:
  DirectiveWatcher(Preprocessor &preprocessor, const PrecompileSinks &sinks, Findings &findings)
      : preprocessor(preprocessor), sinks(sinks), findings(findings) {}

private:
  void PragmaDirective(SourceLocation location, PragmaIntroducerKind) override {
    const SourceManager &sources = preprocessor.getSourceManager();
    sinks.pragma(Pragma{slice(sources.getFilename(sources.getExpansionLoc(location))),
                        slice(pragmaText(preprocessor))});
  }

  void MacroUndefined(const Token &, const MacroDefinition &definition, const MacroDirective *) override {
    const MacroInfo *macro = definition.getMacroInfo();
    findings.undefinesBuiltInMacro |= macro && macro->isBuiltinMacro();
  }

  void MacroDefined(const Token &, const MacroDirective *directive) override {
    findings.awaitsUse |= directive->getMacroInfo()->isWarnIfUnused();
  }

  void MacroExpands(const Token &token, const MacroDefinition &definition, SourceRange,
                    const MacroArgs *) override {
    if (!definition.getMacroInfo()->isBuiltinMacro())
      return;
    const SourceManager &sources = preprocessor.getSourceManager();
    StringRef name = token.getIdentifierInfo()->getName();
    findings.usesPlaceInInput |= name == "__BASE_FILE__" ||
                                 (is_contained({"__LINE__", "__FILE__", "__FILE_NAME__"}, name) &&
                                  sources.isWrittenInMainFile(sources.getExpansionLoc(token.getLocation())));
  }

  Preprocessor &preprocessor;
  const PrecompileSinks &sinks;
  Findings &findings;
};

// Whether this is HIP for the side that is not being compiled.
bool isForOtherSide(const Decl &declaration, const LangOptions &language) {
  if (!language.CUDA || declaration.hasAttr<AliasAttr>() || declaration.hasAttr<CPUDispatchAttr>())
    return false;
  bool isOnDevice = declaration.hasAttr<CUDADeviceAttr>();
  if (auto *variable = dyn_cast<VarDecl>(&declaration))
    return language.CUDAIsDevice && !isOnDevice && !variable->hasAttr<CUDAConstantAttr>() &&
           !variable->hasAttr<CUDASharedAttr>() && !variable->getType()->isCUDADeviceBuiltinSurfaceType() &&
           !variable->getType()->isCUDADeviceBuiltinTextureType();
  if (!isa<FunctionDecl>(declaration) || declaration.hasAttr<CUDAGlobalAttr>())
    return false;
  return language.CUDAIsDevice ? !isOnDevice : isOnDevice && !declaration.hasAttr<CUDAHostAttr>();
}

// Such variables are initialised in the order in which Clang meets them, or loads them.
bool isInitializedAtRunTime(ASTContext &context, const Decl &declaration) {
  auto *variable = dyn_cast<VarDecl>(&declaration);
  if (!context.getLangOpts().CPlusPlus || !variable || variable->isTemplated() || !variable->hasInit())
    return false;
  return !variable->hasConstantInitialization() &&
         !variable->getInit()->isConstantInitializer(context, variable->getType()->isReferenceType());
}

// Whether Clang makes code or data of this even if nothing uses it, or where it stands.
bool isEmittedInPlace(ASTContext &context, const Decl &declaration) {
  if (auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(&declaration))
    return instance->getSpecializationKind() == TSK_ExplicitInstantiationDefinition;
  if (isa<FileScopeAsmDecl>(declaration) || declaration.hasAttr<IFuncAttr>())
    return true;
  return !isForOtherSide(declaration, context.getLangOpts()) &&
         (context.DeclMustBeEmitted(&declaration) || isInitializedAtRunTime(context, declaration));
}

using Definitions = llvm::SetVector<const Decl *>;

void surveyDeclaration(const Decl &declaration, Definitions &definitions) {
  if (isEmittedInPlace(declaration.getASTContext(), declaration))
    definitions.insert(&declaration);
}

bool isUnnamedAtFileScope(const CXXRecordDecl &record) {
  return !record.hasNameForLinkage() && record.getDeclContext()->getRedeclContext()->isFileContext();
}

// hiprtc 7 has the class of HIP's `warpSize` in a header that it passes as the user's.
bool isOfSystem(const CXXRecordDecl &record) {
  const Decl *next = record.getNextDeclInContext();
  while (next && next->isImplicit())
    next = next->getNextDeclInContext();
  auto *variable = dyn_cast_or_null<VarDecl>(next);
  return (variable && variable->getIdentifier() && variable->getName() == "warpSize") ||
         record.getASTContext().getSourceManager().isInSystemHeader(record.getLocation());
}

void surveyScope(const DeclContext &scope, Definitions &definitions, Findings &findings) {
  for (const Decl *declaration : scope.decls()) {
    auto *record = dyn_cast<CXXRecordDecl>(declaration);
    if (record && isUnnamedAtFileScope(*record)) {
      if (!record->isLambda() && isOfSystem(*record))
        ++findings.unnamedSystemClasses;
      else
        findings.hasUnnamedClass = true;
    }
    surveyDeclaration(*declaration, definitions);
    if (isa<NamespaceDecl, LinkageSpecDecl>(declaration) || (record && !record->isDependentContext()))
      surveyScope(*cast<DeclContext>(declaration), definitions, findings);
  }
}

void survey(Sema &sema, Definitions &definitions, Findings &findings) {
  const ASTContext &context = sema.Context;
  findings.usesClockOrCounter = sema.PP.SawDateOrTime() || sema.PP.getCounterValue() != 0;
  findings.leavesFloatPragma = sema.CurFPFeatureOverrides().requiresTrailingStorage();
  findings.leavesVisibilityPragma = sema.VisContext != nullptr;
  findings.hostUsesDeviceSymbol = !context.CUDADeviceVarODRUsedByHost.empty() ||
                                  !context.CUDAExternalDeviceDeclODRUsedByHost.empty() ||
                                  !context.CUDAImplicitHostDeviceFunUsedByDevice.empty();
  findings.awaitsUse |= !sema.UnusedPrivateFields.empty();
  surveyScope(*context.getTranslationUnitDecl(), definitions, findings);
}

// Every compile would read back all the unused static definitions, only to find that it must not warn of
// them.
void forgetSilentlyUnused(Sema &sema) {
  auto isSilent = [&](const DeclaratorDecl *declaration) {
    const Decl *definition = nullptr;
    if (auto *function = dyn_cast<FunctionDecl>(declaration))
      definition = function->getDefinition();
    else
      definition = cast<VarDecl>(declaration)->getDefinition();
    unsigned warnings[] = {diag::warn_unneeded_member_function, diag::warn_unneeded_static_internal_decl,
                           diag::warn_unneeded_internal_decl,   diag::warn_unused_template,
                           diag::warn_unused_member_function,   diag::warn_unused_function,
                           diag::warn_unused_const_variable,    diag::warn_unused_variable};
    return definition && llvm::all_of(warnings, [&](unsigned warning) {
             return sema.Diags.isIgnored(warning, definition->getLocation());
           });
  };
  auto &unused = sema.UnusedFileScopedDecls;
  unused.erase(std::remove_if(unused.begin(nullptr, true), unused.end(), isSilent), unused.end());
}

class Generator final : public PCHGenerator {
public:
  Generator(CompilerInstance &compiler, std::shared_ptr<PCHBuffer> buffer, const PrecompileSinks &sinks,
            Findings &findings)
      : PCHGenerator(compiler.getPreprocessor(), compiler.getModuleCache(), "", "", std::move(buffer),
                     compiler.getCodeGenOpts(), {},
                     /*AllowASTWithErrors=*/false, /*IncludeTimestamps=*/false),
        compiler(compiler), sinks(sinks), findings(findings) {}

  // An instance of a template is in no scope's list.
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (const Decl *declaration : group)
      surveyDeclaration(*declaration, instances);
    return true;
  }

  void HandleCXXStaticMemberVarInstantiation(VarDecl *variable) override {
    surveyDeclaration(*variable, instances);
  }

  void HandleTranslationUnit(ASTContext &context) override {
    if (context.getDiagnostics().hasErrorOccurred())
      return;
    Sema &sema = compiler.getSema();
    Definitions definitions;
    survey(sema, definitions, findings);
    definitions.insert_range(instances);
    for (const Decl *definition : definitions) {
      auto *named = dyn_cast<NamedDecl>(definition);
      sinks.definition(slice(named && named->getIdentifier() ? named->getName() : ""));
    }
    sinks.judge(findings);
    if (!findings.isEligible)
      return;
    markDeferredDiagnostics(sema);
    forgetSilentlyUnused(sema);
    // They are written, and so read back and emitted, in the order in which the writer first hears of them.
    for (const Decl *definition : definitions)
      getWriter().GetDeclRef(definition);
    llvm::SaveAndRestore writing(isWriting, true);
    PCHGenerator::HandleTranslationUnit(context);
  }

private:
  CompilerInstance &compiler;
  const PrecompileSinks &sinks;
  Findings &findings;
  Definitions instances;
};

class PrecompileAction final : public ASTFrontendAction {
public:
  explicit PrecompileAction(const PrecompileSinks &sinks) : sinks(sinks) {}

private:
  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<DirectiveWatcher>(preprocessor, sinks, findings));
    return withAdjustments(compiler, std::make_unique<Generator>(compiler, buffer, sinks, findings));
  }

  void EndSourceFileAction() override {
    Preprocessor &preprocessor = getCompilerInstance().getPreprocessor();
    for (const auto &entry : preprocessor.getIdentifierTable())
      sinks.identifier(slice(entry.getKey()));
    if (buffer->IsComplete)
      sinks.out(Slice{buffer->Data.data(), buffer->Data.size()});
  }

  const PrecompileSinks &sinks;
  Findings findings;
  std::shared_ptr<PCHBuffer> buffer = std::make_shared<PCHBuffer>();
};

} // namespace

// Clang's writer makes each path absolute and tidies it, with these two functions. That would show in debug
// information and in __builtin_FILE().
using MakeAbsolute = bool(const FileManager *, SmallVectorImpl<char> &);
WAVESMITH_REPLACE(MakeAbsolute, "_ZNK5clang11FileManager16makeAbsolutePathERN4llvm15SmallVectorImplIcEE",
                  clangMakeAbsolute, maybeMakeAbsolute);

bool maybeMakeAbsolute(const FileManager *files, SmallVectorImpl<char> &path) {
  return !isWriting && clangMakeAbsolute(files, path);
}

using RemoveDots = bool(SmallVectorImpl<char> &, bool, llvm::sys::path::Style);
WAVESMITH_REPLACE(RemoveDots, "_ZN4llvm3sys4path11remove_dotsERNS_15SmallVectorImplIcEEbNS1_5StyleE",
                  llvmRemoveDots, maybeRemoveDots);

bool maybeRemoveDots(SmallVectorImpl<char> &path, bool parentsToo, llvm::sys::path::Style style) {
  return !isWriting && llvmRemoveDots(path, parentsToo, style);
}

// An unnamed class gets its number when one of its methods is first mangled. So each compile is made to load
// these first, as if it had parsed them.
using MustEmit = bool(ASTContext *, const Decl *);
WAVESMITH_REPLACE(MustEmit, "_ZN5clang10ASTContext17DeclMustBeEmittedEPKNS_4DeclE", clangMustEmit,
                  mustEmitOrLoad);

bool mustEmitOrLoad(ASTContext *context, const Decl *declaration) {
  auto *method = isWriting ? dyn_cast<CXXMethodDecl>(declaration) : nullptr;
  return (method && !method->isImplicit() && isUnnamedAtFileScope(*method->getParent())) ||
         clangMustEmit(context, declaration);
}

// Each pragma that changes a warning makes a copy of all the settings, which every compile reads back. After
// `ignored "-Weverything"` there are thousands, so a pragma that repeats them is passed over.
using SetSeverity = bool(DiagnosticsEngine *, diag::Flavor, StringRef, diag::Severity, SourceLocation);
WAVESMITH_REPLACE(SetSeverity,
                  "_ZN5clang17DiagnosticsEngine19setSeverityForGroupENS_4diag6FlavorEN4llvm9StringRefENS1_"
                  "8SeverityENS_14SourceLocationE",
                  clangSetSeverity, setSeverityIfChanged);

bool setSeverityIfChanged(DiagnosticsEngine *engine, diag::Flavor flavor, StringRef group,
                          diag::Severity severity, SourceLocation location) {
  SmallVector<diag::kind, 16> members;
  if (remembersAnswers && location.isValid() && severity == diag::Severity::Ignored &&
      !engine->getDiagnosticIDs()->getDiagnosticsInGroup(flavor, group, members)) {
    size_t ignored = llvm::count_if(engine->getDiagnosticMappings(), [&](const auto &entry) {
      return entry.second.isPragma() && entry.second.getSeverity() == severity &&
             is_contained(members, entry.first);
    });
    if (ignored == members.size())
      return false;
  }
  return clangSetSeverity(engine, flavor, group, severity, location);
}

extern "C" bool wavesmith_precompile(SliceList cc1, Files files, Reporter report,
                                     const PrecompileSinks *sinks) {
  PrecompileAction action(*sinks);
  return runAction(action, cc1, files, report);
}
