#include "lost_state.h"

#include "replace.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Sema/Sema.h"
#include "clang/Serialization/ASTDeserializationListener.h"
#include "clang/Serialization/ASTReader.h"

using namespace clang;

namespace {

// The text of the mark, and of the error. src/ffi.rs mirrors it.
constexpr StringRef Mark = "this needs state that the precompiled header has lost";

// Those of the compile that uses one of our precompiled headers.
thread_local const DiagnosticsEngine *watched = nullptr;

class MarkWatcher final : public ASTDeserializationListener {
public:
  explicit MarkWatcher(CompilerInstance &compiler) : compiler(compiler) {
    watched = &compiler.getDiagnostics();
  }
  ~MarkWatcher() override {
    if (watched == diagnostics)
      watched = nullptr;
  }

private:
  void DeclRead(GlobalDeclID, const Decl *declaration) override {
    auto *function = dyn_cast<FunctionDecl>(declaration);
    if (!function || !compiler.hasSema() || !compiler.getLangOpts().CUDA)
      return;
    Sema &sema = compiler.getSema();
    // With an empty table, Clang would not follow the calls, which is what loads the functions that they
    // reach.
    if (sema.DeviceDeferredDiags.empty())
      sema.DeviceDeferredDiags.try_emplace(nullptr);
    for (const SwiftAttrAttr *attribute : function->specific_attrs<SwiftAttrAttr>())
      if (attribute->getAttribute() == Mark)
        sema.DeviceDeferredDiags[function].emplace_back(SourceLocation(), sema.PDiag(diag::err_pragma_message)
                                                                              << Mark);
  }

  CompilerInstance &compiler;
  const DiagnosticsEngine *diagnostics = &compiler.getDiagnostics();
};

} // namespace

void wavesmith::markDeferredDiagnostics(Sema &sema) {
  // This attribute holds any text, is saved, and means nothing to C++.
  for (const auto &[function, diagnostics] : sema.DeviceDeferredDiags)
    if (!diagnostics.empty() && !function->isTemplated())
      const_cast<FunctionDecl &>(*function).addAttr(SwiftAttrAttr::CreateImplicit(sema.Context, Mark));
  // Every compile would read all of these back. The others are checked when something that is emitted uses
  // them.
  sema.DeclsToCheckForDeferredDiags.remove_if([&](Decl *declaration) {
    auto *function = dyn_cast<FunctionDecl>(declaration);
    return function && (!function->getDefinition() ||
                        sema.getEmissionStatus(function, true) != Sema::FunctionEmissionStatus::Emitted);
  });
}

void wavesmith::watchForLostState(CompilerInstance &compiler) {
  compiler.getASTReader()->setDeserializationListener(new MarkWatcher(compiler), /*TakeOwnership=*/true);
}

using Pop = bool(DiagnosticsEngine *, SourceLocation);
WAVESMITH_REPLACE(Pop, "_ZN5clang17DiagnosticsEngine11popMappingsENS_14SourceLocationE", clangPop,
                  watchedPop);

bool watchedPop(DiagnosticsEngine *diagnostics, SourceLocation location) {
  bool popped = clangPop(diagnostics, location);
  if (!popped && diagnostics == watched)
    diagnostics->Report(diag::err_pragma_message) << Mark;
  return popped;
}
