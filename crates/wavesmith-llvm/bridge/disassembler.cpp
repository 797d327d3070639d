// LLVM's disassembler, with operands as values, and the tables that say what they are.
#include "bridge.h"
#include "decoding.h"
#include "operand_name.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/raw_ostream.h"

#include <map>

using namespace llvm;
using namespace wavesmith;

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

struct RawSlot {
  uint8_t name = 0;
  bool isResult = false;
  bool isLaneMask = false;
};

template <typename T> struct List {
  List(ArrayRef<T> all) : items(all.data()), count(all.size()) {}

  const T *items;
  size_t count;
};

struct RawOpcode {
  Slice name;
  uint64_t flags;
  // Zero if only LLVM's code generator could work it out.
  uint32_t latency;
  List<RawSlot> slots;
  List<MCPhysReg> reads;
  List<MCPhysReg> writes;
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
                                                  *common.registers)),
        encoder(common.target.createMCCodeEmitter(*common.instructions, context)) {}

  std::unique_ptr<MCSubtargetInfo> subtarget;
  MCContext context;
  std::unique_ptr<MCDisassembler> disassembler;
  std::unique_ptr<MCInstPrinter> printer;
  std::unique_ptr<MCCodeEmitter> encoder;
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

const MCRegisterClass *registerClass(const Decoder &decoder, const MCOperandInfo &operand) {
  unsigned mode = decoder.subtarget->getHwMode(MCSubtargetInfo::HwMode_RegInfo);
  int id = tables().instructions->getOpRegClassID(operand, mode);
  return id < 0 ? nullptr : &tables().registers->getRegClass(static_cast<unsigned>(id));
}

// The only scalar operands whose width depends on the subtarget are those that follow the wave's size.
bool isLaneMask(const Decoder &decoder, const MCOperandInfo &operand) {
  const MCRegisterClass *registers = registerClass(decoder, operand);
  return registers && operand.isLookupRegClassByHwMode() &&
         StringRef(tables().registers->getRegClassName(registers)).starts_with("SReg");
}

uint32_t latency(const Decoder &decoder, const MCInstrDesc &description) {
  const MCSchedClassDesc *costs =
      decoder.subtarget->getSchedModel().getSchedClassDesc(description.SchedClass);
  if (!costs->isValid() || costs->isVariant())
    return 0;
  return static_cast<uint32_t>(MCSchedModel::computeInstrLatency(*decoder.subtarget, *costs));
}

// VGPRs if the operand can be one, since some encodings take less than their classes hold.
const std::vector<MCRegister> &sampleRegisters(const MCRegisterClass &registers) {
  static auto *known = new std::map<unsigned, std::vector<MCRegister>>();
  std::vector<MCRegister> &chosen = (*known)[registers.getID()];
  if (chosen.empty())
    for (MCRegister candidate : registers)
      if (StringRef(tables().registers->getName(candidate)).starts_with("VGPR"))
        chosen.push_back(candidate);
  if (chosen.empty())
    chosen.assign(registers.begin(), registers.end());
  return chosen;
}

MCOperand sampleOperand(const Decoder &decoder, const MCOperandInfo &operand, unsigned index) {
  const MCRegisterClass *registers = registerClass(decoder, operand);
  if (!registers)
    return MCOperand::createImm(0);
  const std::vector<MCRegister> &choices = sampleRegisters(*registers);
  return MCOperand::createReg(choices[index % choices.size()]);
}

MCInst sampleInstruction(const Decoder &decoder, unsigned opcode) {
  // The value that marks DPP8 is the last operand.
  constexpr int64_t dpp8 = 0xe9;
  MCInst instruction;
  instruction.setOpcode(opcode);
  for (const MCOperandInfo &operand : tables().instructions->get(opcode).operands())
    instruction.addOperand(sampleOperand(decoder, operand, instruction.size()));
  if (tables().instructions->getName(opcode).contains("dpp8"))
    instruction.getOperand(instruction.size() - 1).setImm(dpp8);
  return instruction;
}

// Encodes a sample of the opcode into `bytes`, and decodes that.
std::optional<MCInst> roundTrip(Decoder &decoder, unsigned opcode, SmallVectorImpl<char> &bytes) {
  SmallVector<MCFixup> fixups;
  decoder.encoder->encodeInstruction(sampleInstruction(decoder, opcode), bytes, fixups, *decoder.subtarget);
  bytes.resize(2 * longestInstruction);
  MCInst decoded;
  uint64_t size = 0;
  auto status = decoder.disassembler->getInstruction(
      decoded, size, arrayRefFromStringRef({bytes.data(), longestInstruction}), 0, nulls());
  bytes.resize(size);
  return status == MCDisassembler::Fail ? std::nullopt : std::optional(decoded);
}

// LLVM's decoder crashes on gfx12's barrier instructions if a literal names the barrier, which none can.
bool crashesDecoder(StringRef processor, ArrayRef<uint8_t> bytes) {
  bool isScalarWithLiteral = bytes[3] == 0xbe && bytes[2] >= 0x80 && bytes[0] == 0xff;
  bool isBarrier = (bytes[1] >= 0x4e && bytes[1] <= 0x52) || bytes[1] == 0x57;
  return isScalarWithLiteral && isBarrier && processor.starts_with("gfx12");
}

} // namespace

// Gives `receive` instructions, and invalid words, that cover all of `code`.
extern "C" void wavesmith_disassemble(Slice processor, Slice features, Slice code, uint64_t address,
                                      bool withText, Callback<RawInstruction> receive) {
  Decoder &decoder = decoderFor(processor.ref(), features.ref());
  std::vector<uint8_t> padded(code.data, code.data + code.size);
  padded.resize(code.size + longestInstruction);
  ArrayRef<uint8_t> bytes(padded.data(), code.size);
  SmallVector<RawOperand, 24> operands;
  std::string text;
  raw_string_ostream stream(text);
  // The printer writes a few characters at a time, and without a buffer each write is a virtual call.
  if (withText)
    stream.SetBufferSize(256);
  while (!bytes.empty()) {
    bool isSafe = !crashesDecoder(processor.ref(), ArrayRef(bytes.data(), longestInstruction));
    auto [instruction, size, warning] =
        isSafe ? decodeInstruction(*decoder.disassembler, *tables().instructions, bytes.data(), address)
               : DecodedInstruction();
    RawInstruction raw;
    raw.valid = size != 0 && size <= bytes.size();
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
      if (withText)
        decoder.printer->printInst(&instruction, address, "", *decoder.subtarget, stream);
      stream.flush();
    }
    raw.text = slice(text);
    raw.operands = operands.data();
    raw.operandCount = operands.size();
    bytes = bytes.drop_front(raw.size);
    address += raw.size;
    receive(raw);
  }
}

extern "C" void wavesmith_describe_opcode(Slice processor, Slice features, uint32_t opcode,
                                          Callback<RawOpcode> receive) {
  const Decoder &decoder = decoderFor(processor.ref(), features.ref());
  const MCInstrDesc &description = tables().instructions->get(opcode);
  SmallVector<RawSlot, 24> slots;
  for (unsigned index = 0; index < description.getNumOperands(); ++index)
    slots.push_back({operandName(opcode, index), index < description.getNumDefs(),
                     isLaneMask(decoder, description.operands()[index])});
  receive({slice(tables().instructions->getName(opcode)), description.TSFlags, latency(decoder, description),
           ArrayRef(slots), description.implicit_uses(), description.implicit_defs()});
}

// LLVM's tables hold all generations, and do not say which opcode is whose. An opcode is this processor's if
// it is what the processor's decoder makes of its encoding.
extern "C" void wavesmith_sample_opcodes(Slice processor, Slice features, Sink receive) {
  Decoder &decoder = decoderFor(processor.ref(), features.ref());
  const MCInstrInfo &instructions = *tables().instructions;
  for (unsigned opcode = 0; opcode < instructions.getNumOpcodes(); ++opcode) {
    if (instructions.get(opcode).isPseudo() || instructions.get(opcode).isPreISelOpcode())
      continue;
    SmallVector<char> bytes;
    if (std::optional<MCInst> decoded = roundTrip(decoder, opcode, bytes);
        decoded && decoded->getOpcode() == opcode)
      receive(slice({bytes.data(), bytes.size()}));
  }
}

// How the opcode's assembly starts, or nothing if the processor lacks the instruction. Operands may decide
// which of an instruction's opcodes the decoder gives, so any of them counts.
extern "C" void wavesmith_opcode_head(Slice processor, Slice features, uint32_t opcode, Slice *out) {
  Decoder &decoder = decoderFor(processor.ref(), features.ref());
  SmallVector<char> bytes;
  std::optional<MCInst> decoded = roundTrip(decoder, opcode, bytes);
  StringRef head = decoder.printer->getMnemonic(sampleInstruction(decoder, opcode)).first;
  *out = decoded && head == decoder.printer->getMnemonic(*decoded).first ? slice(head) : Slice{};
}

extern "C" void wavesmith_register_name(uint32_t id, Slice *out) {
  *out = slice(tables().registers->getName(id));
}
