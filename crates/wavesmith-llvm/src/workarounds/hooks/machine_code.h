// LLVM installs no headers for its AMDGPU back end, so opcodes and registers are known by their names.
#pragma once

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

namespace wavesmith {

inline std::vector<std::reference_wrapper<llvm::MachineInstr>>
instructionsOf(llvm::MachineFunction &function) {
  std::vector<std::reference_wrapper<llvm::MachineInstr>> instructions;
  for (llvm::MachineBasicBlock &block : function)
    instructions.insert(instructions.end(), block.begin(), block.end());
  return instructions;
}

inline llvm::StringRef opcodeName(const llvm::MachineInstr &instruction) {
  return instruction.getMF()->getSubtarget().getInstrInfo()->getName(instruction.getOpcode());
}

inline unsigned opcodeNamed(const llvm::TargetInstrInfo &opcodes, llvm::StringRef name) {
  // There are tens of thousands to search.
  thread_local llvm::StringMap<unsigned> known;
  if (auto entry = known.find(name); entry != known.end())
    return entry->second;
  for (unsigned opcode = 0; opcode < opcodes.getNumOpcodes(); ++opcode)
    if (opcodes.getName(opcode) == name)
      return known[name] = opcode;
  llvm::reportFatalInternalError("this LLVM has no opcode called " + name);
}

inline llvm::Register registerNamed(const llvm::MachineFunction &function, llvm::StringRef name) {
  // There are thousands to search, and all GPUs number them alike.
  thread_local llvm::StringMap<unsigned> known;
  if (auto entry = known.find(name); entry != known.end())
    return entry->second;
  const llvm::TargetRegisterInfo &registers = *function.getSubtarget().getRegisterInfo();
  for (unsigned number = 1; number < registers.getNumRegs(); ++number)
    if (name == registers.getName(number))
      return known[name] = number;
  llvm::reportFatalInternalError("this LLVM has no register called " + name);
}

// `value` is a virtual register.
inline bool isScalar(const llvm::MachineFunction &function, llvm::Register value) {
  return !function.getSubtarget().getRegisterInfo()->isDivergentRegClass(
      function.getRegInfo().getRegClass(value));
}

// The value of an operand that is a constant, or a register that one was moved into.
inline std::optional<int64_t> constantIn(const llvm::MachineOperand &operand) {
  if (operand.isImm())
    return operand.getImm();
  if (!operand.isReg() || !operand.getReg().isVirtual())
    return std::nullopt;
  const llvm::MachineInstr *move = operand.getParent()->getMF()->getRegInfo().getVRegDef(operand.getReg());
  if (move && move->isMoveImmediate() && move->getOperand(1).isImm())
    return move->getOperand(1).getImm();
  return std::nullopt;
}

// Has instructions seem to read or write a register while one pass runs, so that the pass leaves them alone.
class PretendedAccess {
public:
  PretendedAccess(llvm::StringRef name, bool writes) : name(name), writes(writes) {}

  void addTo(llvm::MachineInstr &instruction) const {
    llvm::MachineFunction &function = *instruction.getMF();
    instruction.addOperand(llvm::MachineOperand::CreateReg(registerNamed(function, name), writes, true));
  }

  // `instruction` must be of a kind that has no such access of its own.
  void removeFrom(llvm::MachineInstr &instruction) const {
    unsigned last = instruction.getNumOperands() - 1;
    const llvm::MachineOperand &operand = instruction.getOperand(last);
    if (operand.isReg() && operand.isImplicit() && operand.isDef() == writes &&
        operand.getReg() == registerNamed(*instruction.getMF(), name))
      instruction.removeOperand(last);
  }

private:
  llvm::StringRef name;
  bool writes;
};

} // namespace wavesmith
