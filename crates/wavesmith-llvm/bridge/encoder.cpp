// LLVM's encoder and its names for opcodes and registers, for our own back end.
#include "bridge.h"

#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace wavesmith;

// In the AMDGPU libraries, but in no installed header. A member function takes its object first.
int encodedOpcode(const TargetInstrInfo *, int) asm("_ZNK4llvm11SIInstrInfo16pseudoToMCOpcodeEi");
namespace llvm::AMDGPU {
MCRegister getMCReg(MCRegister, const MCSubtargetInfo &);
} // namespace llvm::AMDGPU

namespace {

struct RawOperand {
  bool isRegister;
  int64_t value;
};

struct Encoder {
  Encoder(StringRef processor, StringRef features)
      : machine(target.createTargetMachine(triple, processor, features, {}, Reloc::PIC_)) {
    auto *type = FunctionType::get(Type::getVoidTy(irContext), false);
    opcodes = machine->getSubtargetImpl(*Function::Create(type, Function::ExternalLinkage, "", module))
                  ->getInstrInfo();
  }

  const Triple triple{"amdgcn-amd-amdhsa"};
  std::string error;
  const Target &target = *TargetRegistry::lookupTarget(triple, error);
  const std::unique_ptr<TargetMachine> machine;
  const MCSubtargetInfo &subtarget = *machine->getMCSubtargetInfo();
  MCContext context{triple, machine->getMCAsmInfo(), machine->getMCRegisterInfo(), &subtarget};
  const std::unique_ptr<MCCodeEmitter> emitter{
      target.createMCCodeEmitter(*machine->getMCInstrInfo(), context)};
  LLVMContext irContext;
  Module module{"", irContext};
  const TargetInstrInfo *opcodes = nullptr;
};

using Numbers = DenseMap<StringRef, unsigned>;

const Numbers *numberNames(unsigned count, function_ref<StringRef(unsigned)> nameOf) {
  auto *numbers = new Numbers(count);
  for (unsigned number = 1; number < count; ++number)
    numbers->try_emplace(nameOf(number), number);
  return numbers;
}

} // namespace

// It is never freed.
extern "C" Encoder *wavesmith_create_encoder(Slice processor, Slice features) {
  return new Encoder(processor.ref(), features.ref());
}

// The opcode with which the encoder's generation encodes the one of this name, or 0.
extern "C" uint32_t wavesmith_find_opcode(const Encoder *encoder, Slice name) {
  const TargetInstrInfo &opcodes = *encoder->opcodes;
  static const Numbers *numbers =
      numberNames(opcodes.getNumOpcodes(), [&](unsigned opcode) { return opcodes.getName(opcode); });
  unsigned named = numbers->lookup(name.ref());
  int encoded = named == 0 ? -1 : encodedOpcode(&opcodes, static_cast<int>(named));
  return encoded < 0 || opcodes.get(encoded).isPseudo() ? 0 : encoded;
}

// 0 if there is none.
extern "C" uint32_t wavesmith_find_register(const Encoder *encoder, Slice name) {
  const MCRegisterInfo &registers = *encoder->machine->getMCRegisterInfo();
  static const Numbers *numbers =
      numberNames(registers.getNumRegs(), [&](unsigned id) { return registers.getName(id); });
  return AMDGPU::getMCReg(numbers->lookup(name.ref()), encoder->subtarget).id();
}

extern "C" void wavesmith_encode(const Encoder *encoder, uint32_t opcode, const RawOperand *operands,
                                 size_t count, Sink out) {
  MCInst instruction;
  instruction.setOpcode(opcode);
  for (const RawOperand &operand : ArrayRef(operands, count))
    instruction.addOperand(operand.isRegister ? MCOperand::createReg(operand.value)
                                              : MCOperand::createImm(operand.value));
  SmallString<24> bytes;
  SmallVector<MCFixup, 1> fixups;
  encoder->emitter->encodeInstruction(instruction, bytes, fixups, encoder->subtarget);
  out(slice(bytes));
}
