// On gfx12, a read of VCC must wait for the scalar ALU's write. Where the scalar ALU reads VCC, LLVM forgets
// the vector ALU's pending write, which needs no wait there, and the scalar ALU's with it. So the wait is
// missing where paths with both kinds of write have joined.
#include "hooks/machine_code.h"
#include "hooks/pass_hooks.h"
#include "hooks/workarounds.h"

using namespace llvm;
using namespace wavesmith;

namespace {

constexpr StringRef waitName = "S_WAITCNT_DEPCTR";
// The operand that waits for the scalar ALU's writes alone, and the bit that does so by being clear.
constexpr int64_t onlyScalarWrites = 0xff9e, scalarWritesBit = 1;

// The writes of VCC that may be the last, as a set of bits.
using Pending = unsigned;
constexpr Pending scalarWrite = 1, vectorWrite = 2;

// Returns what is pending at the block's end. `meet` gets each scalar read that both kinds of write reach,
// and returns what is pending after it.
Pending follow(MachineBasicBlock &block, Pending pending, function_ref<Pending(MachineInstr &)> meet) {
  const TargetRegisterInfo *registers = block.getParent()->getSubtarget().getRegisterInfo();
  Register vcc = registerNamed(*block.getParent(), "VCC");
  for (MachineInstr &instruction : block.instrs()) {
    if (instruction.isMetaInstruction() || instruction.isBundle() || instruction.isInlineAsm())
      continue;
    StringRef name = opcodeName(instruction);
    bool isScalar = name.starts_with("S_");
    if (name == waitName && !(instruction.getOperand(0).getImm() & scalarWritesBit))
      pending &= ~scalarWrite;
    if (pending == (scalarWrite | vectorWrite) && isScalar && instruction.readsRegister(vcc, registers))
      pending = meet(instruction);
    if (instruction.modifiesRegister(vcc, registers))
      pending = isScalar ? scalarWrite : vectorWrite;
  }
  return pending;
}

void addWaits(MachineFunction &function) {
  DenseMap<MachineBasicBlock *, Pending> atStart;
  SmallVector<MachineBasicBlock *> changed(make_pointer_range(reverse(function)));
  bool isAnyMissing = false;
  while (!changed.empty()) {
    MachineBasicBlock *block = changed.pop_back_val();
    Pending atEnd = follow(*block, atStart[block], [&](MachineInstr &) {
      isAnyMissing = true;
      return scalarWrite | vectorWrite;
    });
    for (MachineBasicBlock *next : block->successors())
      if (atEnd & ~atStart[next]) {
        atStart[next] |= atEnd;
        changed.push_back(next);
      }
  }
  if (!isAnyMissing)
    return;
  const TargetInstrInfo &opcodes = *function.getSubtarget().getInstrInfo();
  for (MachineBasicBlock &block : function)
    follow(block, atStart[&block], [&](MachineInstr &read) {
      BuildMI(block, read, read.getDebugLoc(), opcodes.get(opcodeNamed(opcodes, waitName)))
          .addImm(onlyScalarWrites);
      return vectorWrite;
    });
}

} // namespace

void wavesmith::hookWaitForVcc(PassHooks &hooks) {
  if (hooks.gpuHas("+gfx12-insts,-gfx1250-insts"))
    hooks.after("AMDGPU Insert waits for SGPR read hazards", addWaits);
}
