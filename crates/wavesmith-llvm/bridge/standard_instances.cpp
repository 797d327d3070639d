// The C++ library's inline functions use its own templates, such as the members of std::u16string. Clang
// makes those instances at the end of each compile, which is most of the work for a source with precompiled
// headers.
//
// The device's side needs none that only the host can call. No code is made of them, and since the library
// has chosen their arguments, they reach no kernel or variable of the user's. They are left out when the
// headers are read as text too, so that the result is the same.
#include "standard_instances.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaCUDA.h"

using namespace clang;

namespace wavesmith {
namespace {

class StandardInstanceFilter final : public ASTConsumer {
public:
  explicit StandardInstanceFilter(CompilerInstance &compiler) : compiler(compiler) {}

private:
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (const Decl *block : group)
      if (isa<NamespaceDecl, LinkageSpecDecl>(block) && isInStandardLibrary(block->getLocation()))
        dropInstancesUsedIn(*block);
    return true;
  }

  bool isInStandardLibrary(SourceLocation location) const {
    const SourceManager &sources = compiler.getSourceManager();
    return sources.isInSystemHeader(location) && sources.getFilename(location).contains("/c++/");
  }

  // The block has only just been parsed, so no code of the user's can have led to a use in it.
  void dropInstancesUsedIn(const Decl &block) {
    Sema &sema = compiler.getSema();
    auto isNeedless = [&](const Sema::PendingImplicitInstantiation &pending) {
      auto [instance, use] = pending;
      auto *function = dyn_cast<FunctionDecl>(instance);
      return function && function->isUsed() && !function->isConstexpr() &&
             sema.CUDA().IdentifyTarget(function) == CUDAFunctionTarget::Host && use.isValid() &&
             sema.SourceMgr.isBeforeInTranslationUnit(block.getBeginLoc(), use);
    };
    // Clang would warn that they are used and never defined.
    for (const Sema::PendingImplicitInstantiation &pending : sema.PendingInstantiations)
      if (isNeedless(pending))
        sema.UndefinedButUsed.erase(cast<NamedDecl>(pending.first->getCanonicalDecl()));
    llvm::erase_if(sema.PendingInstantiations, isNeedless);
  }

  CompilerInstance &compiler;
};

} // namespace

std::unique_ptr<ASTConsumer> makeStandardInstanceFilter(CompilerInstance &compiler) {
  return std::make_unique<StandardInstanceFilter>(compiler);
}

} // namespace wavesmith
