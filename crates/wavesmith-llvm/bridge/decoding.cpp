// Decodes one instruction, and mends what LLVM's disassembler gets wrong in operands that it does not print.
#include "decoding.h"

#include "operand_name.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace wavesmith {
namespace {

// Every image atomic gets a result, even one whose cache policy asks for none.
void dropUnaskedResult(MCInst &instruction, const MCInstrInfo &opcodes) {
  constexpr StringLiteral start = "IMAGE_ATOMIC_";
  StringRef name = opcodes.getName(instruction.getOpcode());
  if (!name.starts_with(start))
    return;
  static const auto *atomics = [&] {
    auto *all = new StringMap<unsigned>();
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
void retieAccumulators(MCInst &instruction, const MCInstrInfo &opcodes) {
  if (!opcodes.getName(instruction.getOpcode()).starts_with("V_DUAL_"))
    return;
  const MCInstrDesc &description = opcodes.get(instruction.getOpcode());
  for (unsigned index = 0; index < instruction.size(); ++index)
    if (int tied = description.getOperandConstraint(index, MCOI::TIED_TO); tied >= 0)
      instruction.getOperand(index) = instruction.getOperand(static_cast<unsigned>(tied));
}

// An instruction of one or two dwords, and its size.
using Encoding = std::pair<uint64_t, uint64_t>;

Encoding encodingAt(const uint8_t *bytes, uint64_t size) {
  return {size == 4 ? support::endian::read32le(bytes) : support::endian::read64le(bytes), size};
}

struct Memory {
  std::vector<DecodedInstruction> instructions;
  DenseMap<Encoding, size_t> positions;
};

thread_local Memory *memory = nullptr;

} // namespace

DecodedInstruction decodeInstruction(const MCDisassembler &decoder, const MCInstrInfo &opcodes,
                                     const uint8_t *bytes, uint64_t address) {
  if (memory)
    for (uint64_t size : {4, 8})
      if (auto known = memory->positions.find(encodingAt(bytes, size)); known != memory->positions.end())
        return memory->instructions[known->second];

  DecodedInstruction decoded;
  raw_string_ostream warnings(decoded.warning);
  ArrayRef<uint8_t> window(bytes, longestInstruction);
  if (decoder.getInstruction(decoded.instruction, decoded.size, window, address, warnings) ==
      MCDisassembler::Fail)
    return {};
  dropUnaskedResult(decoded.instruction, opcodes);
  retieAccumulators(decoded.instruction, opcodes);
  if (memory && decoded.size <= 8) {
    memory->positions[encodingAt(bytes, decoded.size)] = memory->instructions.size();
    memory->instructions.push_back(decoded);
  }
  return decoded;
}

// Until it is called with 0, each encoding is decoded once. All code must then be for one processor and wave
// size, and have about `count` instructions.
extern "C" void wavesmith_remember_encodings(size_t count) {
  delete std::exchange(memory, nullptr);
  if (count == 0)
    return;
  memory = new Memory();
  memory->instructions.reserve(count);
  memory->positions.reserve(count);
}

} // namespace wavesmith
