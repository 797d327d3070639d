// Runs Clang's front end on one source.
#include "clang_action.h"
#include "clang_diagnostics.h"
#include "head_start.h"
#include "union_entries.h"

#include "clang/AST/DeclCXX.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Frontend/Utils.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

#include <map>

using namespace clang;
using namespace wavesmith;

namespace {

// Debug information lists each `using` as it is parsed, and so cannot have those of a precompiled header.
// This leaves out those of all forced headers, so that precompiling makes no difference.
class ForcedUsingFilter final : public MultiplexConsumer {
public:
  ForcedUsingFilter(const SourceManager &sources, std::unique_ptr<ASTConsumer> generator)
      : MultiplexConsumer(std::move(generator)), sources(sources) {}

private:
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    SourceLocation inputStart = sources.getLocForStartOfFile(sources.getMainFileID());
    Decl *only = group.isSingleDecl() ? group.getSingleDecl() : nullptr;
    if (!isa_and_present<BaseUsingDecl, UsingDirectiveDecl, NamespaceAliasDecl, NamespaceDecl,
                         LinkageSpecDecl>(only) ||
        !sources.isBeforeInTranslationUnit(only->getEndLoc(), inputStart))
      return MultiplexConsumer::HandleTopLevelDecl(group);
    if (auto *scope = dyn_cast<DeclContext>(only))
      for (Decl *member : scope->decls())
        HandleTopLevelDecl(DeclGroupRef(member));
    return true;
  }

  const SourceManager &sources;
};

// Clang emits the device variables that host code uses in the order of their addresses in its own memory,
// which depends on all that the process did before. This emits them first, in the order of their names.
class HostVariableSorter final : public ASTConsumer {
public:
  explicit HostVariableSorter(CodeGenerator &generator) : generator(generator) {}

private:
  void HandleTranslationUnit(ASTContext &context) override {
    if (!context.getLangOpts().CUDAIsDevice || context.getDiagnostics().hasErrorOccurred())
      return;
    std::map<StringRef, const VarDecl *> byName;
    for (const VarDecl *variable : context.CUDADeviceVarODRUsedByHost)
      byName.emplace(generator.GetMangledName(variable), variable);
    for (const auto &[name, variable] : byName) {
      // Once a variable has an address, this defines it at once, with whatever value it has.
      generator.GetAddrOfGlobal(variable, false);
      generator.CompleteTentativeDefinition(const_cast<VarDecl *>(variable));
    }
  }

  CodeGenerator &generator;
};

class ModuleAction final : public ASTFrontendAction {
public:
  explicit ModuleAction(llvm::LLVMContext &context) : context(context) {}

  llvm::LLVMContext &context;
  Callback<Message> position{};
  std::unique_ptr<llvm::Module> module;

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    std::unique_ptr<CodeGenerator> owned(CreateLLVMCodeGen(
        compiler.getDiagnostics(), compiler.getCodeGenOpts().MainFileName, compiler.getVirtualFileSystemPtr(),
        compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(), context));
    generator = owned.get();
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<HostVariableSorter>(*generator));
    if (compiler.getCodeGenOpts().hasReducedDebugInfo())
      consumers.push_back(std::make_unique<ForcedUsingFilter>(compiler.getSourceManager(), std::move(owned)));
    else
      consumers.push_back(std::move(owned));
    return withAdjustments(compiler, std::make_unique<MultiplexConsumer>(std::move(consumers)));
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
          Message message = messageAt(getCompilerInstance().getSourceManager(),
                                      SourceLocation::getFromRawEncoding(raw->getZExtValue()));
          position(message);
          cookies.push_back(
              llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(raw->getIntegerType(), message.cookie)));
        }
        instruction.setMetadata(kind, llvm::MDNode::get(context, cookies));
      }
  }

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

struct ModuleCompile {
  ModuleCompile(llvm::LLVMContext &context, Files files, Reporter report)
      : action(context), compilation(action, files, report) {}

  ModuleAction action;
  Compilation compilation;
};

// How the last compile began, and whether the one before it had the same flags.
thread_local std::optional<Opening> opening;
thread_local bool areFlagsSteady = false;
// One that waits for its source, and one that has ended. Freeing that need not delay the job's answer.
thread_local std::unique_ptr<ModuleCompile> waiting, spent;

} // namespace

// Returns the unoptimised module, or null after reporting why there is none.
extern "C" llvm::Module *wavesmith_compile(llvm::LLVMContext *context, SliceList cc1, Files files,
                                           Reporter report, Callback<Message> position) {
  spent = nullptr;
  areFlagsSteady = opening && opening->hasFlags(cc1);
  std::unique_ptr<ModuleCompile> compile = std::move(waiting);
  if (!compile || &compile->action.context != context ||
      !opening->adopt(compile->compilation, cc1, files, report)) {
    compile = nullptr;
    compile = std::make_unique<ModuleCompile>(*context, files, report);
    if (!Opening::watch(compile->compilation, cc1, opening))
      return nullptr;
  }
  compile->action.position = position;
  bool succeeded = compile->compilation.finish(cc1);
  std::unique_ptr<llvm::Module> module = std::move(compile->action.module);
  spent = std::move(compile);
  if (!succeeded || !module)
    return nullptr;
  addUnionEntries(*module);
  return module.release();
}

// Begins a compile like the last in `context`, if one is to be expected. `header` is the precompiled header
// that it had, which must outlive the context's next compile.
extern "C" void wavesmith_begin_ahead(llvm::LLVMContext *context, Slice header) {
  spent = nullptr;
  if (!opening || !areFlagsSteady)
    return;
  waiting = std::make_unique<ModuleCompile>(*context, Files{}, Reporter{});
  if (!opening->repeat(waiting->compilation, header))
    waiting = nullptr;
}

// Frees the compilers that are kept. That must be done before the context of one that is waiting.
extern "C" void wavesmith_free_compilers() {
  waiting = nullptr;
  spent = nullptr;
}

extern "C" bool wavesmith_preprocess(SliceList cc1, Files files, Reporter report, Sink out) {
  PreprocessAction action;
  bool succeeded = runAction(action, cc1, files, report);
  out(slice(action.text));
  return succeeded;
}
