#include "clang_action.h"

#include "compilation.h"
#include "hiprtc_header.h"
#include "stand_ins.h"
#include "standard_instances.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/MultiplexConsumer.h"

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

} // namespace

bool runAction(FrontendAction &action, SliceList cc1, Files files, Reporter report) {
  Compilation compilation(action, files, report);
  return compilation.begin(cc1) && compilation.finish(cc1);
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
  if (compiler.getLangOpts().HIP) {
    consumers.push_back(makeHiprtcHeaderFinisher(compiler));
    consumers.push_back(makeStandardInstanceFilter(compiler));
  }
  consumers.push_back(std::move(consumer));
  return std::make_unique<MultiplexConsumer>(std::move(consumers));
}

} // namespace wavesmith
