// LLVM folds a shift of an instruction's result into it, as an SDWA destination. It does that to the read of
// a register by index too, for which it then has no encoding, and crashes.
//
// So while the pass runs, such a read has the opcode of its twin for GPUs that index by a mode, which has no
// SDWA form. LLVM itself only makes that one after register allocation.
#include "hooks/machine_code.h"
#include "hooks/pass_hooks.h"
#include "hooks/workarounds.h"

using namespace llvm;
using namespace wavesmith;

namespace {

MachineAction changeOpcodes(StringRef from, StringRef to) {
  return [=](MachineFunction &function) {
    const TargetInstrInfo &opcodes = *function.getSubtarget().getInstrInfo();
    for (MachineInstr &instruction : instructionsOf(function))
      if (opcodeName(instruction) == from)
        instruction.setDesc(opcodes.get(opcodeNamed(opcodes, to)));
  };
}

} // namespace

void wavesmith::hookIndexedRead(PassHooks &hooks) {
  if (hooks.level() < 2 || !hooks.gpuHas("+sdwa,+movrel"))
    return;
  StringRef read = "V_MOVRELS_B32_e32", twin = "V_MOV_B32_indirect_read";
  hooks.before("SI Peephole SDWA", changeOpcodes(read, twin));
  hooks.after("SI Peephole SDWA", changeOpcodes(twin, read));
}
