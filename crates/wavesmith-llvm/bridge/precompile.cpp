// Precompiles the headers that a command line forces on its input.
#include "clang_action.h"

#include "clang/AST/Mangle.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"
#include "clang/Serialization/ASTWriter.h"

using namespace clang;
using namespace wavesmith;

namespace {

struct PrecompileSinks {
  // Told every identifier that the preprocessor met, even after an error.
  Sink identifier;
  // Told the functions that are in error only if they are emitted. The precompiled header forgets those
  // errors.
  Sink doubtfulFunction;
  // Given the precompiled header, if it can stand in for the text.
  Sink out;
};

class Generator final : public PCHGenerator {
public:
  Generator(CompilerInstance &compiler, std::shared_ptr<PCHBuffer> buffer, Sink doubtfulFunction)
      : PCHGenerator(compiler.getPreprocessor(), compiler.getModuleCache(), "", "", std::move(buffer),
                     compiler.getCodeGenOpts(), {},
                     /*AllowASTWithErrors=*/false, /*IncludeTimestamps=*/false),
        compiler(compiler), doubtfulFunction(doubtfulFunction) {}

  void HandleTranslationUnit(ASTContext &context) override {
    Sema &sema = compiler.getSema();
    ASTNameGenerator names(context);
    for (const auto &[function, diagnostics] : sema.DeviceDeferredDiags)
      if (!diagnostics.empty() && !function->isTemplated()) {
        doubtfulFunction(slice(names.getName(function)));
        if (isa<CXXConstructorDecl, CXXDestructorDecl>(*function))
          for (const std::string &name : names.getAllManglings(function))
            doubtfulFunction(slice(name));
      }
    // Every compile would read all of these back. The others are checked when something that is emitted uses
    // them.
    sema.DeclsToCheckForDeferredDiags.remove_if([&](Decl *declaration) {
      auto *function = dyn_cast<FunctionDecl>(declaration);
      return function && (!function->getDefinition() ||
                          sema.getEmissionStatus(function, true) != Sema::FunctionEmissionStatus::Emitted);
    });
    PCHGenerator::HandleTranslationUnit(context);
  }

private:
  CompilerInstance &compiler;
  Sink doubtfulFunction;
};

class PrecompileAction final : public ASTFrontendAction {
public:
  explicit PrecompileAction(const PrecompileSinks &sinks) : sinks(sinks) {}

private:
  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    return withAdjustments(compiler, std::make_unique<Generator>(compiler, buffer, sinks.doubtfulFunction));
  }

  void EndSourceFileAction() override {
    Preprocessor &preprocessor = getCompilerInstance().getPreprocessor();
    for (const auto &entry : preprocessor.getIdentifierTable())
      sinks.identifier(slice(entry.getKey()));
    // Clang restores __COUNTER__ only from a header that it has validated itself.
    if (buffer->IsComplete && !preprocessor.SawDateOrTime() && preprocessor.getCounterValue() == 0)
      sinks.out(Slice{buffer->Data.data(), buffer->Data.size()});
  }

  const PrecompileSinks &sinks;
  std::shared_ptr<PCHBuffer> buffer = std::make_shared<PCHBuffer>();
};

} // namespace

extern "C" bool wavesmith_precompile(SliceList cc1, Files files, Reporter report,
                                     const PrecompileSinks *sinks) {
  PrecompileAction action(*sinks);
  return runAction(action, cc1, files, report);
}
