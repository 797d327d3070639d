// A module that was kept in memory must give the same code as one that is read from its bitcode. These
// functions remove what can tell the two apart.
#include "private_member.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace {

// How many names have clashed, which goes into the next name that does.
WAVESMITH_REACH(clashCount, ValueSymbolTable, LastUnique, uint32_t);

class UseOrderer {
public:
  // Moves each of the user's operands to the front of its value's list.
  void visit(User &user) {
    for (Use &use : user.operands()) {
      Value *value = use.get();
      if (!value || !value->hasUseList())
        continue;
      if (isa<Constant>(value) && !isa<GlobalValue>(value) && seen.insert(value).second)
        visit(*cast<Constant>(value));
      use.set(value);
    }
  }

private:
  SmallPtrSet<const Value *, 32> seen;
};

} // namespace

// Puts each value's uses in an order that follows from the module's text. Passes visit them in that order.
extern "C" void wavesmith_order_uses(Module *module) {
  UseOrderer orderer;
  for (GlobalValue &global : module->global_values()) {
    global.removeDeadConstantUsers();
    orderer.visit(global);
  }
  for (Function &function : *module)
    for (Instruction &instruction : instructions(function))
      orderer.visit(instruction);
}

// Makes `module` what the reader of bitcode would give. Fails, and may spoil it, if it is invalid or has
// something that the reader would replace.
extern "C" bool wavesmith_renew(Module *module) {
  for (Function &function : *module) {
    Function *replacement = nullptr;
    if (function.isIntrinsic() && UpgradeIntrinsicFunction(&function, replacement))
      return false;
    UpgradeFunctionAttributes(function);
  }
  clashCount(module->getValueSymbolTable()) = 0;
  module->setModuleIdentifier("");
  return !UpgradeModuleFlags(*module) && !verifyModule(*module);
}
