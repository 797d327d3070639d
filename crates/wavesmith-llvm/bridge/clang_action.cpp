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

// Null after reporting an error. A JIT gives the same flags again and again, so the last answer is
// remembered.
std::shared_ptr<CompilerInvocation> parseFlags(SliceList flags, DiagnosticForwarder &forwarder) {
  static std::string lastFlags;
  static std::shared_ptr<const CompilerInvocation> last;
  std::string joined;
  for (Slice flag : flags)
    joined.append(flag.data, flag.size).push_back('\0');
  if (last && joined == lastFlags && remembersAnswers)
    return std::make_shared<CompilerInvocation>(*last);

  Arguments arguments(flags);
  auto invocation = std::make_shared<CompilerInvocation>();
  DiagnosticOptions options;
  DiagnosticsEngine diagnostics(DiagnosticIDs::create(), options, &forwarder, false);
  if (!CompilerInvocation::CreateFromArgs(*invocation, arguments.argv, diagnostics))
    return nullptr;
  // Warnings have to be given again, and this flag names a file that is read here.
  if (forwarder.getNumWarnings() == 0 && !StringRef(joined).contains("-frandomize-layout-seed-file")) {
    lastFlags = std::move(joined);
    last = std::make_shared<CompilerInvocation>(*invocation);
  }
  return invocation;
}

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
  if (!action.PrepareToExecute(compiler) || !compiler.createTarget() ||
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
  std::shared_ptr<CompilerInvocation> invocation = parseFlags({cc1.items + 1, cc1.count - 1}, forwarder);
  if (!invocation)
    return false;
  forbidOutputFiles(*invocation);
  // For SARIF, Clang would take the forwarder for its own printer.
  invocation->getDiagnosticOpts().setFormat(DiagnosticOptions::Clang);
  invocation->getFrontendOpts().DisableFree = false;
  invocation->getCodeGenOpts().DisableFree = false;

  CompilerInstance compiler(std::move(invocation));
  compiler.setVirtualFileSystem(makeSourceFileSystem(files));
  compiler.createDiagnostics(&forwarder, false);
  bool succeeded = execute(compiler, action, cc1.items[0].ref());
  // The clock is an input like any file, and is made known in the same way.
  if (compiler.hasPreprocessor() && compiler.getPreprocessor().SawDateOrTime())
    compiler.getVirtualFileSystem().exists("/<clock>");
  return succeeded;
}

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
