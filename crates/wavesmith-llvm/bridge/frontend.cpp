// Runs Clang's front end on one source.
#include "clang_diagnostics.h"
#include "files.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Frontend/Utils.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace clang;
using namespace wavesmith;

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

class ModuleAction final : public ASTFrontendAction {
public:
  ModuleAction(llvm::LLVMContext &context, Callback<Message> position) : context(context), position(position) {}

  std::unique_ptr<llvm::Module> module;

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    if (!compiler.getLangOpts().CPlusPlus)
      consumers.push_back(std::make_unique<InlineBodyKeeper>(compiler.getCodeGenOpts().OptimizationLevel != 0));
    std::unique_ptr<CodeGenerator> owned(CreateLLVMCodeGen(
        compiler.getDiagnostics(), compiler.getCodeGenOpts().MainFileName, compiler.getVirtualFileSystemPtr(),
        compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(), context));
    generator = owned.get();
    consumers.push_back(std::move(owned));
    return std::make_unique<MultiplexConsumer>(std::move(consumers));
  }

  void EndSourceFileAction() override {
    if (generator)
      module = generator->ReleaseModule();
    if (module)
      detachPositions();
  }

  // The back end reports inline assembly by a number that only this source manager understands.
  // `position` is told the place, and answers with a number that outlives the front end.
  void detachPositions() {
    unsigned kind = context.getMDKindID("srcloc");
    for (llvm::Function &function : *module)
      for (llvm::Instruction &instruction : llvm::instructions(function)) {
        llvm::MDNode *locations = isa<llvm::CallBase>(instruction) ? instruction.getMetadata(kind) : nullptr;
        if (!locations)
          continue;
        SmallVector<llvm::Metadata *> cookies;
        for (const llvm::MDOperand &operand : locations->operands()) {
          auto *raw = llvm::mdconst::extract<llvm::ConstantInt>(operand);
          Message message =
              messageAt(getCompilerInstance().getSourceManager(), SourceLocation::getFromRawEncoding(raw->getZExtValue()));
          position(message);
          cookies.push_back(llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(raw->getIntegerType(), message.cookie)));
        }
        instruction.setMetadata(kind, llvm::MDNode::get(context, cookies));
      }
  }

  llvm::LLVMContext &context;
  Callback<Message> position;
  CodeGenerator *generator = nullptr;
};

class PreprocessAction final : public PreprocessorFrontendAction {
public:
  std::string text;

private:
  void ExecuteAction() override {
    llvm::raw_string_ostream out(text);
    PreprocessorOutputOptions options = getCompilerInstance().getPreprocessorOutputOpts();
    options.ShowCPP = !options.ShowMacros || options.ShowCPP;
    DoPrintPreprocessedInput(getCompilerInstance().getPreprocessor(), &out, options);
  }
};

// A compile writes no files, whatever the flags ask.
void forbidOutputFiles(CompilerInvocation &invocation) {
  invocation.getDependencyOutputOpts() = DependencyOutputOptions();
  invocation.getDiagnosticOpts().DiagnosticLogFile.clear();
  invocation.getDiagnosticOpts().DiagnosticSerializationFile.clear();
  invocation.getFrontendOpts().StatsFile.clear();
  invocation.getLangOpts().ImplicitModules = false;
}

bool run(FrontendAction &action, SliceList cc1, Files files, Reporter report) {
  Arguments arguments(cc1);
  DiagnosticForwarder forwarder(report);
  auto invocation = std::make_shared<CompilerInvocation>();
  DiagnosticOptions parseOptions;
  DiagnosticsEngine parseDiagnostics(DiagnosticIDs::create(), parseOptions, &forwarder, false);
  if (!CompilerInvocation::CreateFromArgs(*invocation, arguments.argv, parseDiagnostics))
    return false;
  forbidOutputFiles(*invocation);
  invocation->getFrontendOpts().DisableFree = false;
  invocation->getCodeGenOpts().DisableFree = false;
  // This also silences the closing count of errors, which would go to the terminal.
  invocation->getDiagnosticOpts().ShowCarets = false;

  CompilerInstance compiler(std::move(invocation));
  compiler.setVirtualFileSystem(makeFileSystem(files));
  compiler.createDiagnostics(&forwarder, false);
  return compiler.ExecuteAction(action);
}

} // namespace

// Returns the unoptimised module, or null after reporting why there is none.
extern "C" llvm::Module *wavesmith_compile(llvm::LLVMContext *context, SliceList cc1, Files files, Reporter report,
                                           Callback<Message> position) {
  ModuleAction action(*context, position);
  return run(action, cc1, files, report) ? action.module.release() : nullptr;
}

extern "C" bool wavesmith_preprocess(SliceList cc1, Files files, Reporter report, Sink out) {
  PreprocessAction action;
  bool succeeded = run(action, cc1, files, report);
  out(slice(action.text));
  return succeeded;
}
