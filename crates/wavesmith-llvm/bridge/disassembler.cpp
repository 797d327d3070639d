// LLVM's disassembler, with operands as values, and the tables that say what they are.
#include "bridge.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace wavesmith;

// In the AMDGPU libraries, but in no installed header. Rust learns what the numbers mean from known opcodes.
namespace llvm::AMDGPU {
enum class OpName : uint8_t;
OpName getOperandIdxName(uint16_t opcode, int16_t index);
} // namespace llvm::AMDGPU

namespace {

enum class OperandKind : uint32_t { Invalid, Register, Immediate, BranchOffset };

struct RawOperand {
  OperandKind kind = OperandKind::Invalid;
  int64_t value = 0;
};

struct RawInstruction {
  uint32_t size = 0;
  bool valid = false;
  uint32_t opcode = 0;
  // How the opcode's assembly starts.
  Slice head;
  Slice text;
  const RawOperand *operands = nullptr;
  size_t operandCount = 0;
};

struct RawOpcode {
  Slice name;
  uint32_t results = 0;
  uint32_t operandCount = 0;
};

// What is the same for all processors.
struct Tables {
  const Triple triple{"amdgcn-amd-amdhsa"};
  std::string error;
  const Target &target = *TargetRegistry::lookupTarget(triple, error);
  const MCTargetOptions options;
  const std::unique_ptr<MCRegisterInfo> registers{target.createMCRegInfo(triple)};
  const std::unique_ptr<MCInstrInfo> instructions{target.createMCInstrInfo()};
  const std::unique_ptr<MCAsmInfo> syntax{target.createMCAsmInfo(*registers, triple, options)};
};

const Tables &tables() {
  static const Tables *instance = new Tables();
  return *instance;
}

struct Decoder {
  Decoder(const Tables &common, StringRef processor, StringRef features)
      : subtarget(common.target.createMCSubtargetInfo(common.triple, processor, features)),
        context(common.triple, common.syntax.get(), common.registers.get(), subtarget.get()),
        disassembler(common.target.createMCDisassembler(*subtarget, context)),
        printer(common.target.createMCInstPrinter(common.triple, 0, *common.syntax, *common.instructions,
                                                  *common.registers)) {}

  std::unique_ptr<MCSubtargetInfo> subtarget;
  MCContext context;
  std::unique_ptr<MCDisassembler> disassembler;
  std::unique_ptr<MCInstPrinter> printer;
};

// Kept, since a client may ask for one instruction at a time.
Decoder &decoderFor(StringRef processor, StringRef features) {
  static auto *decoders = new StringMap<Decoder>();
  return decoders->try_emplace((processor + features).str(), tables(), processor, features).first->second;
}

RawOperand convert(const MCOperand &operand, bool isBranchOffset) {
  int64_t value = 0;
  if (operand.isReg() && operand.getReg().isValid())
    return {OperandKind::Register, operand.getReg().id()};
  if (operand.isImm())
    return {isBranchOffset ? OperandKind::BranchOffset : OperandKind::Immediate, operand.getImm()};
  if (operand.isExpr() && operand.getExpr()->evaluateAsAbsolute(value))
    return {OperandKind::Immediate, value};
  return {};
}

} // namespace

// Gives `receive` instructions, and invalid words, that cover all of `code`.
extern "C" void wavesmith_disassemble(Slice processor, Slice features, Slice code, uint64_t address,
                                      bool withText, Callback<RawInstruction> receive) {
  Decoder &decoder = decoderFor(processor.ref(), features.ref());
  // LLVM 22 crashes on an instruction whose literal is cut off, so it always has more to read.
  constexpr size_t longestInstruction = 20;
  std::vector<uint8_t> padded(code.data, code.data + code.size);
  padded.resize(code.size + longestInstruction);
  ArrayRef<uint8_t> bytes(padded.data(), code.size);
  SmallVector<RawOperand, 24> operands;
  std::string text;
  while (!bytes.empty()) {
    MCInst instruction;
    uint64_t size = 0;
    RawInstruction raw;
    ArrayRef<uint8_t> window(bytes.data(), longestInstruction);
    raw.valid = decoder.disassembler->getInstruction(instruction, size, window, address, nulls()) !=
                    MCDisassembler::Fail &&
                size <= bytes.size();
    raw.size = static_cast<uint32_t>(std::min<uint64_t>(raw.valid ? size : 4, bytes.size()));
    operands.clear();
    text.clear();
    if (raw.valid) {
      raw.opcode = instruction.getOpcode();
      raw.head = slice(decoder.printer->getMnemonic(instruction).first);
      ArrayRef<MCOperandInfo> described = tables().instructions->get(raw.opcode).operands();
      for (size_t index = 0; index < std::min<size_t>(instruction.size(), described.size()); ++index)
        operands.push_back(convert(instruction.getOperand(static_cast<unsigned>(index)),
                                   described[index].OperandType == MCOI::OPERAND_PCREL));
      raw_string_ostream stream(text);
      if (withText)
        decoder.printer->printInst(&instruction, address, "", *decoder.subtarget, stream);
    }
    raw.text = slice(text);
    raw.operands = operands.data();
    raw.operandCount = operands.size();
    bytes = bytes.drop_front(raw.size);
    address += raw.size;
    receive(raw);
  }
}

extern "C" uint32_t wavesmith_opcode_count() { return tables().instructions->getNumOpcodes(); }

extern "C" void wavesmith_describe_opcode(uint32_t opcode, RawOpcode *out) {
  const MCInstrDesc &description = tables().instructions->get(opcode);
  *out = {slice(tables().instructions->getName(opcode)), description.getNumDefs(),
          description.getNumOperands()};
}

extern "C" uint8_t wavesmith_operand_name(uint32_t opcode, uint32_t index) {
  return static_cast<uint8_t>(
      AMDGPU::getOperandIdxName(static_cast<uint16_t>(opcode), static_cast<int16_t>(index)));
}

extern "C" void wavesmith_register_name(uint32_t id, Slice *out) {
  *out = slice(tables().registers->getName(id));
}
