// Takes pieces out of a module's bitcode, and puts them together again.
#include "bridge.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;
using namespace wavesmith;

namespace {

enum class Role : uint8_t { Absent, Borrowed, Defined, Merged };

void makeDeclaration(GlobalObject &global) {
  if (auto *function = dyn_cast<Function>(&global))
    function->deleteBody();
  else
    cast<GlobalVariable>(global).setInitializer(nullptr);
  global.setLinkage(GlobalValue::ExternalLinkage);
  global.setComdat(nullptr);
}

void eraseUnusedDeclarations(Module &module) {
  for (GlobalObject &global : make_early_inc_range(module.global_objects())) {
    global.removeDeadConstantUsers();
    if (global.isDeclaration() && global.use_empty())
      global.eraseFromParent();
  }
}

} // namespace

// `roles` has an item for each function and then for each variable. Only the bodies that the piece keeps are
// read.
extern "C" Module *wavesmith_read_piece(LLVMContext *context, Slice bitcode, const Role *roles) {
  std::unique_ptr<Module> piece =
      cantFail(getLazyBitcodeModule(MemoryBufferRef(bitcode.ref(), ""), *context));
  for (GlobalObject &global : piece->global_objects()) {
    Role role = *roles++;
    if (role == Role::Borrowed) {
      global.setLinkage(GlobalValue::AvailableExternallyLinkage);
      global.setComdat(nullptr);
    } else if (role == Role::Merged) {
      global.setLinkage(GlobalValue::LinkOnceODRLinkage);
    } else if (role == Role::Absent && !global.isDeclaration()) {
      makeDeclaration(global);
    }
  }
  cantFail(piece->materializeAll());
  eraseUnusedDeclarations(*piece);
  return piece.release();
}

// Replaces the functions and variables of `whole` with those of `pieces`, and takes ownership of those. Only
// what `kept` has as defined stays as it is.
extern "C" bool wavesmith_reassemble(Module *whole, const Role *kept, Module *const *pieces, size_t count) {
  std::vector<std::string> order, mergedLocals;
  for (GlobalObject &global : whole->global_objects()) {
    order.push_back(global.getName().str());
    Role role = *kept++;
    if (role == Role::Merged && global.hasLocalLinkage())
      mergedLocals.push_back(order.back());
    if (role != Role::Defined)
      makeDeclaration(global);
  }
  eraseUnusedDeclarations(*whole);
  whole->getComdatSymbolTable().clear();

  Linker linker(*whole);
  bool failed = false;
  for (Module *piece : ArrayRef(pieces, count)) {
    while (!piece->named_metadata_empty())
      piece->named_metadata_begin()->eraseFromParent();
    failed |= linker.linkInModule(std::unique_ptr<Module>(piece));
  }
  for (const std::string &name : mergedLocals)
    if (GlobalValue *constant = whole->getNamedValue(name))
      constant->setLinkage(GlobalValue::InternalLinkage);
  for (const std::string &name : order)
    if (Function *function = whole->getFunction(name))
      whole->getFunctionList().splice(whole->end(), whole->getFunctionList(), function->getIterator());
  return !failed;
}
