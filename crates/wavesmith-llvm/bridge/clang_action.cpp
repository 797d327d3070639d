#include "clang_action.h"

#include "clang_diagnostics.h"
#include "files.h"
#include "hiprtc_header.h"
#include "lost_state.h"
#include "stand_ins.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/Stack.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace wavesmith {
namespace {

// Clang emits no body for a C99 `inline` function that it will not inline, and nothing else will define it.
class InlineBodyKeeper final : public ASTConsumer {
public:
  explicit InlineBodyKeeper(bool optimizing) : optimizing(optimizing) {}

private:
  bool optimizing;

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *declaration : group) {
      auto *function = dyn_cast<FunctionDecl>(declaration);
      if (function && function->doesThisDeclarationHaveABody() && function->isInlined() &&
          (!optimizing || function->hasAttr<NoInlineAttr>()) &&
          function->getASTContext().GetGVALinkageForFunction(function) == GVA_AvailableExternally)
        function->addAttr(WeakAttr::CreateImplicit(function->getASTContext()));
    }
    return true;
  }
};

// A compile writes no files, whatever the flags ask.
void forbidOutputFiles(CompilerInvocation &invocation) {
  invocation.getDependencyOutputOpts() = DependencyOutputOptions();
  invocation.getDiagnosticOpts().DiagnosticLogFile.clear();
  invocation.getDiagnosticOpts().DiagnosticSerializationFile.clear();
  invocation.getFrontendOpts().StatsFile.clear();
  invocation.getFrontendOpts().DumpMinimizationHintsPath.clear();
  invocation.getLangOpts().ImplicitModules = false;
}

// Null after reporting an error.
std::shared_ptr<CompilerInvocation> parseFlags(SliceList flags, DiagnosticForwarder &forwarder) {
  Arguments arguments(flags);
  auto invocation = std::make_shared<CompilerInvocation>();
  DiagnosticOptions options;
  DiagnosticsEngine diagnostics(DiagnosticIDs::create(), options, &forwarder, false);
  if (!CompilerInvocation::CreateFromArgs(*invocation, arguments.argv, diagnostics))
    return nullptr;
  forbidOutputFiles(*invocation);
  // For SARIF, Clang would take the forwarder for its own printer.
  invocation->getDiagnosticOpts().setFormat(DiagnosticOptions::Clang);
  invocation->getFrontendOpts().DisableFree = false;
  invocation->getCodeGenOpts().DisableFree = false;
  return invocation;
}

// A JIT gives the same flags again and again, so what follows from the last ones is remembered.
struct Configuration {
  std::string flags;
  // It has made the targets, which have adjusted its invocation, and has done nothing else.
  std::unique_ptr<CompilerInstance> model;
};

// A compiler with its diagnostics and targets, or null after reporting an error.
std::unique_ptr<CompilerInstance> makeCompiler(SliceList flags, Files files, DiagnosticForwarder &forwarder) {
  static std::optional<Configuration> last;
  auto start = [&](std::shared_ptr<CompilerInvocation> invocation) {
    auto compiler = std::make_unique<CompilerInstance>(std::move(invocation));
    compiler->setVirtualFileSystem(makeSourceFileSystem(files));
    compiler->createDiagnostics(&forwarder, false);
    return compiler;
  };
  std::string joined;
  for (Slice flag : flags)
    joined.append(flag.data, flag.size).push_back('\0');
  if (!last || joined != last->flags || !remembersAnswers) {
    std::shared_ptr<CompilerInvocation> invocation = parseFlags(flags, forwarder);
    if (!invocation)
      return nullptr;
    std::unique_ptr<CompilerInstance> compiler = start(invocation);
    if (!compiler->createTarget())
      return nullptr;
    // Diagnostics have to be given again, and this flag names a file that is read here.
    if (forwarder.getNumWarnings() + forwarder.getNumErrors() != 0 || !remembersAnswers ||
        StringRef(joined).contains("-frandomize-layout-seed-file"))
      return compiler;
    last.emplace(Configuration{std::move(joined), std::move(compiler)});
  }
  std::unique_ptr<CompilerInstance> compiler =
      start(std::make_shared<CompilerInvocation>(last->model->getInvocation()));
  compiler->setTarget(&last->model->getTarget());
  compiler->setAuxTarget(last->model->getAuxTarget());
  return compiler;
}

// The last compiler. Freeing it need not delay the job's answer.
thread_local std::unique_ptr<CompilerInstance> spentCompiler;

// CompilerInstance::ExecuteAction has no place to add to the predefined text once a precompiled header has
// set it.
bool execute(CompilerInstance &compiler, FrontendAction &action, StringRef directives) {
  noteBottomOfStack();
  PreprocessorOptions &options = compiler.getPreprocessorOpts();
  // With this set, Clang would take the precompiled header for a part of the very same file.
  unsigned skipped = std::exchange(options.PrecompiledPreambleBytes, {}).first;
  // Our own precompiled headers are in a virtual folder. They have Clang's macros already.
  bool hasOurHeader =
      !options.ImplicitPCHInclude.empty() && StringRef(options.ImplicitPCHInclude).starts_with("/<");
  options.UsePredefines &= !hasOurHeader;
  if (!action.PrepareToExecute(compiler) ||
      !action.BeginSourceFile(compiler, compiler.getFrontendOpts().Inputs.back()))
    return false;
  Preprocessor &preprocessor = compiler.getPreprocessor();
  preprocessor.setPredefines(preprocessor.getPredefines() + directives.str());
  if (hasOurHeader) {
    preprocessor.setSkipMainFilePreamble(skipped, /*StartOfLine=*/true);
    watchForLostState(compiler);
  }
  rememberOpenClBuiltIns(preprocessor);
  llvm::consumeError(action.Execute());
  action.EndSourceFile();
  return compiler.getDiagnosticClient().getNumErrors() == 0;
}

} // namespace

bool runAction(FrontendAction &action, SliceList cc1, Files files, Reporter report) {
  DiagnosticForwarder forwarder(report);
  spentCompiler = nullptr;
  spentCompiler = makeCompiler({cc1.items + 1, cc1.count - 1}, files, forwarder);
  if (!spentCompiler)
    return false;
  CompilerInstance &compiler = *spentCompiler;
  bool succeeded = execute(compiler, action, cc1.items[0].ref());
  // The clock is an input like any file, and is made known in the same way.
  if (compiler.hasPreprocessor() && compiler.getPreprocessor().SawDateOrTime())
    compiler.getVirtualFileSystem().exists("/<clock>");
  return succeeded;
}

extern "C" void wavesmith_free_compiler() { spentCompiler = nullptr; }

StringRef pragmaText(const Preprocessor &preprocessor) {
  auto *lexer = static_cast<const Lexer *>(preprocessor.getCurrentLexer());
  if (!lexer)
    return {};
  const char *start = lexer->getBufferLocation();
  return StringRef(start, lexer->getBuffer().end() - start).split('\n').first;
}

std::unique_ptr<ASTConsumer> withAdjustments(CompilerInstance &compiler,
                                             std::unique_ptr<ASTConsumer> consumer) {
  // Host code is left as Clang has it.
  if (!compiler.getTarget().getTriple().isAMDGCN())
    return consumer;
  std::vector<std::unique_ptr<ASTConsumer>> consumers;
  if (compiler.getLangOpts().CPlusPlus)
    consumers.push_back(makeStandInResolver());
  else
    consumers.push_back(std::make_unique<InlineBodyKeeper>(compiler.getCodeGenOpts().OptimizationLevel != 0));
  if (compiler.getLangOpts().HIP)
    consumers.push_back(makeHiprtcHeaderFinisher(compiler));
  consumers.push_back(std::move(consumer));
  return std::make_unique<MultiplexConsumer>(std::move(consumers));
}

} // namespace wavesmith
