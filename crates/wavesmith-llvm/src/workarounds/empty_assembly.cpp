// LLVM takes an `asm` statement to end a run of accesses that XNACK may repeat, even if it has no
// instruction. The accesses on either side may then overwrite each other's addresses.
#include "hooks/pass_hooks.h"
#include "hooks/workarounds.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace {

bool isEmptyStatement(const MachineInstr &instruction) {
  return instruction.getOpcode() == TargetOpcode::INLINEASM &&
         StringRef(instruction.getOperand(InlineAsm::MIOp_AsmString).getSymbolName()).trim().empty();
}

// By now such a statement has done its work, since nothing moves any more.
void dropEmptyStatements(MachineFunction &function) {
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : make_early_inc_range(block))
      if (isEmptyStatement(instruction))
        instruction.eraseFromParent();
}

} // namespace

void wavesmith::hookEmptyAssembly(PassHooks &hooks) {
  if (hooks.gpuHas("+xnack-support"))
    hooks.before("Post RA hazard recognizer", MachineAction(dropEmptyStatements));
}
