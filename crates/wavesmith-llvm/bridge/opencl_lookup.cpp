// Clang declares every overload of an OpenCL built-in function again at each mention of its name, which is
// half of the front end's time on code that is full of calls. This has it done once.
#include "clang_action.h"

#include "clang/AST/Attr.h"
#include "clang/Sema/Lookup.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace {

thread_local llvm::DenseMap<DeclarationName, std::vector<NamedDecl *>> overloadsByName;

bool isOpenClBuiltIn(const NamedDecl *declaration) {
  return declaration->isImplicit() && declaration->hasAttr<OverloadableAttr>() &&
         !declaration->hasAttr<BuiltinAttr>();
}

} // namespace

void wavesmith::forgetOpenClBuiltIns() { overloadsByName.clear(); }

// The executable is linked with --wrap for Sema::LookupParsedName, which sends its callers here.
#define LOOK_UP                                                                                              \
  "_ZN5clang4Sema16LookupParsedNameERNS_12LookupResultEPNS_5ScopeEPNS_12CXXScopeSpecENS_8QualTypeEbb"
using LookUp = bool(Sema *, LookupResult &, Scope *, CXXScopeSpec *, QualType, bool, bool);
LookUp clangLookUp asm("__real_" LOOK_UP);
LookUp rememberedLookUp asm("__wrap_" LOOK_UP);

bool rememberedLookUp(Sema *sema, LookupResult &result, Scope *scope, CXXScopeSpec *qualifier,
                      QualType object, bool mayDeclare, bool entering) {
  auto lookUp = [&](bool declare) {
    return clangLookUp(sema, result, scope, qualifier, object, declare, entering);
  };
  if (!mayDeclare || !sema->getLangOpts().DeclareOpenCLBuiltins || sema->getLangOpts().CPlusPlus ||
      result.getLookupKind() != Sema::LookupOrdinaryName)
    return lookUp(mayDeclare);
  auto known = overloadsByName.find(result.getLookupName());
  // Whatever the source declares comes first, as it does in Clang.
  if (known == overloadsByName.end()) {
    bool found = lookUp(true);
    if (!result.empty() && llvm::all_of(result, isOpenClBuiltIn))
      overloadsByName[result.getLookupName()].assign(result.begin(), result.end());
    return found;
  }
  if (!lookUp(false)) {
    for (NamedDecl *overload : known->second)
      result.addDecl(overload);
    result.resolveKind();
  }
  return true;
}
