#pragma once

#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"

#include <string>

namespace wavesmith {

// LLVM 22 crashes on an instruction whose literal is cut off, so it always has this much to read.
constexpr size_t longestInstruction = 20;

struct DecodedInstruction {
  llvm::MCInst instruction;
  // 0 if the bytes are no instruction.
  uint64_t size = 0;
  std::string warning;
};

// Decodes the instruction at `bytes`, which must have `longestInstruction` to read.
DecodedInstruction decodeInstruction(const llvm::MCDisassembler &decoder, const llvm::MCInstrInfo &opcodes,
                                     const uint8_t *bytes, uint64_t address);

} // namespace wavesmith
