// LLVM's disassembler gives every image atomic a result, even one whose cache policy asks for none.
#pragma once

#include "operand_name.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"

namespace wavesmith {

// Gives such an instruction the opcode that a compiler made it with.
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

} // namespace wavesmith
