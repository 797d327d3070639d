// hiprtc's header uses a hundred instances of its own templates, which Clang would make at the end of each
// compile. Here they are made at the end of the header, and so are precompiled with it. The same is done when
// it is read as text, so that the result is the same.
#include "hiprtc_header.h"

#include "clang/AST/Attr.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace wavesmith {
namespace {

enum class Place { Outside, Inside, JustPast };

// Follows the preprocessor, which is a token ahead of the parser.
class HeaderWatcher final : public PPCallbacks {
public:
  explicit HeaderWatcher(const SourceManager &sources) : sources(sources) {}

  Place place = Place::Outside;

private:
  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind,
                        FileID previous, SourceLocation) override {
    if (reason == LexedFileChangeReason::ExitFile) {
      if (place == Place::Inside && previous == header)
        place = Place::JustPast;
      return;
    }
    OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
    if (entry && header.isInvalid() && llvm::sys::path::filename(entry->getName()) == "hiprtc_runtime.h" &&
        sources.isWrittenInBuiltinFile(sources.getIncludeLoc(file))) {
      header = file;
      place = Place::Inside;
    }
  }

  const SourceManager &sources;
  FileID header;
};

// Nothing but a call needs this function, which is larger than most kernels.
void emitAssertFailOnlyIfUsed(Decl &declaration) {
  if (auto *block = dyn_cast<LinkageSpecDecl>(&declaration))
    for (Decl *member : block->decls())
      emitAssertFailOnlyIfUsed(*member);
  auto *function = dyn_cast<FunctionDecl>(&declaration);
  if (function && function->hasAttr<WeakAttr>() && function->getIdentifier() &&
      function->getName() == "__assert_fail")
    function->setImplicitlyInline();
}

class HeaderFinisher final : public ASTConsumer {
public:
  explicit HeaderFinisher(CompilerInstance &compiler) : compiler(compiler) {
    auto owned = std::make_unique<HeaderWatcher>(compiler.getSourceManager());
    watcher = owned.get();
    compiler.getPreprocessor().addPPCallbacks(std::move(owned));
  }

private:
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    if (watcher->place == Place::Outside)
      return true;
    for (Decl *declaration : group)
      emitAssertFailOnlyIfUsed(*declaration);
    Sema &sema = compiler.getSema();
    if (watcher->place == Place::JustPast && sema.CurContext->isTranslationUnit() &&
        !sema.inTemplateInstantiation()) {
      watcher->place = Place::Outside;
      sema.PerformPendingInstantiations();
    }
    return true;
  }

  CompilerInstance &compiler;
  HeaderWatcher *watcher;
};

} // namespace

std::unique_ptr<ASTConsumer> makeHiprtcHeaderFinisher(CompilerInstance &compiler) {
  return std::make_unique<HeaderFinisher>(compiler);
}

} // namespace wavesmith
