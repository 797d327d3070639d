#include "compilation.h"

#include "clang_action.h"
#include "files.h"
#include "lost_state.h"

#include "clang/Basic/Stack.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace wavesmith {
namespace {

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
  std::shared_ptr<CompilerInstance> model;
};

// A compiler with its diagnostics and targets, or null after reporting an error. `model` must outlive it.
std::unique_ptr<CompilerInstance> makeCompiler(SliceList cc1, Files files, DiagnosticForwarder &forwarder,
                                               std::shared_ptr<CompilerInstance> &model) {
  static std::optional<Configuration> last;
  auto start = [&](std::shared_ptr<CompilerInvocation> invocation) {
    auto compiler = std::make_unique<CompilerInstance>(std::move(invocation));
    compiler->setVirtualFileSystem(makeSourceFileSystem(files));
    compiler->createDiagnostics(&forwarder, false);
    return compiler;
  };
  std::string joined = joinFlags(cc1);
  if (!last || joined != last->flags || !remembersAnswers) {
    std::shared_ptr<CompilerInvocation> invocation = parseFlags({cc1.items + 1, cc1.count - 1}, forwarder);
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
  model = last->model;
  compiler->setTarget(&last->model->getTarget());
  compiler->setAuxTarget(last->model->getAuxTarget());
  return compiler;
}

} // namespace

std::string joinFlags(SliceList cc1) {
  std::string joined;
  for (Slice flag : llvm::drop_begin(cc1))
    joined.append(flag.data, flag.size).push_back('\0');
  return joined;
}

// Ours are in a virtual folder.
bool Compilation::hasOurHeader() const {
  return StringRef(instance->getPreprocessorOpts().ImplicitPCHInclude).starts_with("/<");
}

bool Compilation::begin(SliceList cc1, Source source) {
  noteBottomOfStack();
  Files relay{&files, [](void *current, FileQuery *query) { (*static_cast<Files *>(current))(*query); }};
  instance = makeCompiler(cc1, relay, forwarder, model);
  if (!instance)
    return false;
  PreprocessorOptions &options = instance->getPreprocessorOpts();
  // With this set, Clang would take the precompiled header for a part of the very same file.
  skipped = std::exchange(options.PrecompiledPreambleBytes, {}).first;
  // It has Clang's macros already.
  options.UsePredefines &= !hasOurHeader();
  FrontendInputFile input = instance->getFrontendOpts().Inputs.back();
  if (source == Source::Later)
    input = FrontendInputFile(llvm::MemoryBufferRef("", ""), input.getKind());
  return action.PrepareToExecute(*instance) && action.BeginSourceFile(*instance, input);
}

// CompilerInstance::ExecuteAction has no place to add to the predefined text once a precompiled header has
// set it.
bool Compilation::finish(SliceList cc1) {
  Preprocessor &preprocessor = instance->getPreprocessor();
  preprocessor.setPredefines(preprocessor.getPredefines() + cc1.items[0].ref().str());
  if (hasOurHeader()) {
    preprocessor.setSkipMainFilePreamble(skipped, /*StartOfLine=*/true);
    watchForLostState(*instance);
  }
  rememberOpenClBuiltIns(preprocessor);
  llvm::consumeError(action.Execute());
  action.EndSourceFile();
  // The clock is an input like any file, and is made known in the same way.
  if (preprocessor.SawDateOrTime())
    instance->getVirtualFileSystem().exists("/<clock>");
  return forwarder.getNumErrors() == 0;
}

} // namespace wavesmith
