// Mends what LLVM's disassembler gets wrong in operands that it does not print.
#pragma once

#include "operand_name.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"

namespace wavesmith {

// Every image atomic gets a result, even one whose cache policy asks for none.
inline void dropUnaskedResult(llvm::MCInst &instruction, const llvm::MCInstrInfo &opcodes) {
  constexpr llvm::StringLiteral start = "IMAGE_ATOMIC_";
  llvm::StringRef name = opcodes.getName(instruction.getOpcode());
  if (!name.starts_with(start))
    return;
  static const auto *atomics = [&] {
    auto *all = new llvm::StringMap<unsigned>();
    for (unsigned opcode = 0; opcode < opcodes.getNumOpcodes(); ++opcode)
      if (opcodes.getName(opcode).starts_with(start))
        all->try_emplace(opcodes.getName(opcode), opcode);
    return all;
  }();
  size_t sizes = name.find("_V");
  auto silent = atomics->find((name.take_front(sizes) + "_NORTN" + name.substr(sizes)).str());
  if (silent == atomics->end())
    return;
  // It follows the result, the data, the address, the descriptor, the mask and `unorm`.
  uint8_t cachePolicy = operandName(atomics->lookup("IMAGE_ATOMIC_ADD_V1_V1_vi"), 6);
  for (unsigned index = 0; index < instruction.size(); ++index)
    if (operandName(instruction.getOpcode(), index) == cachePolicy &&
        (instruction.getOperand(index).getImm() & 1) != 0)
      return;
  instruction.setOpcode(silent->second);
  instruction.erase(instruction.begin());
}

// The register that the second half of a dual issue adds to loses its lowest bit.
inline void retieAccumulators(llvm::MCInst &instruction, const llvm::MCInstrInfo &opcodes) {
  if (!opcodes.getName(instruction.getOpcode()).starts_with("V_DUAL_"))
    return;
  const llvm::MCInstrDesc &description = opcodes.get(instruction.getOpcode());
  for (unsigned index = 0; index < instruction.size(); ++index)
    if (int tied = description.getOperandConstraint(index, llvm::MCOI::TIED_TO); tied >= 0)
      instruction.getOperand(index) = instruction.getOperand(static_cast<unsigned>(tied));
}

inline void repairDecoded(llvm::MCInst &instruction, const llvm::MCInstrInfo &opcodes) {
  dropUnaskedResult(instruction, opcodes);
  retieAccumulators(instruction, opcodes);
}

} // namespace wavesmith
