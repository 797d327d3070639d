// Turns machine code back into LLVM's machine functions, runs passes over them, and tells what has changed.
#include "bridge.h"
#include "decoding.h"
#include "replace.h"

#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace wavesmith;

// In the AMDGPU libraries, but in no installed header. A member function takes its object first.
int encodedOpcode(const TargetInstrInfo *, int) asm("_ZNK4llvm11SIInstrInfo16pseudoToMCOpcodeEi");
void fitToWaveSize(const TargetInstrInfo *,
                   MachineInstr &) asm("_ZNK4llvm11SIInstrInfo19fixImplicitOperandsERNS_12MachineInstrE");
namespace llvm::AMDGPU {
MCRegister mc2PseudoReg(MCRegister);
MCRegister getMCReg(MCRegister, const MCSubtargetInfo &);
} // namespace llvm::AMDGPU

namespace {

struct RawBlock {
  Slice code;
  const uint32_t *successors;
  size_t successorCount;
};

struct RawFunction {
  Slice processor;
  Slice features;
  SliceList passes;
  bool verify;
  bool flatIsGlobal;
  const RawBlock *blocks;
  size_t blockCount;
};

enum class RemarkKind : uint32_t { Before, After, Instead, Invalid };

struct RawRemark {
  RemarkKind kind;
  uint32_t position;
  // An encoded instruction, or the reason why one is invalid.
  Slice content;
};

// Set during a review. All of a reviewer's functions have the same reserved registers, and working them out
// takes longer than reviewing a small kernel.
thread_local BitVector *knownReservedRegisters = nullptr;

class Step final : public MachineFunctionPass {
public:
  explicit Step(std::function<void(MachineFunction &)> action)
      : MachineFunctionPass(id), action(std::move(action)) {}

  bool runOnMachineFunction(MachineFunction &function) override {
    action(function);
    return true;
  }

private:
  static inline char id = 0;
  std::function<void(MachineFunction &)> action;
};

// Serves one processor, set of features and list of passes.
class Reviewer {
public:
  explicit Reviewer(const RawFunction &first)
      : machine(target.createTargetMachine(triple, first.processor.ref(), first.features.ref(), {},
                                           Reloc::PIC_, std::nullopt, CodeGenOptLevel::None)) {
    passes.add(machine->createPassConfig(passes));
    passes.add(new MachineModuleInfoWrapperPass(machine.get()));
    passes.add(new Step([this](MachineFunction &function) { lift(function); }));
    for (Slice name : first.passes) {
      const PassInfo *pass = PassRegistry::getPassRegistry()->getPassInfo(name.ref());
      if (!pass)
        reportFatalInternalError("this LLVM has no pass called " + name.ref());
      passes.add(pass->createPass());
    }
    passes.add(new Step([this](MachineFunction &function) { compare(function); }));
    passes.add(createFreeMachineFunctionPass());

    module.setTargetTriple(triple);
    module.setDataLayout(machine->createDataLayout());
    auto *type = FunctionType::get(Type::getVoidTy(irContext), false);
    Function *kernel = Function::Create(type, Function::ExternalLinkage, "reviewed", module);
    kernel->setCallingConv(CallingConv::AMDGPU_KERNEL);
    ReturnInst::Create(irContext, BasicBlock::Create(irContext, "", kernel));
    findPseudoOpcodes(*machine->getSubtargetImpl(*kernel)->getInstrInfo());
  }

  void review(const RawFunction &function, Callback<RawRemark> receiver) {
    request = &function;
    receive = receiver;
    fingerprints.clear();
    passes.run(module);
  }

private:
  // The passes know opcodes that all generations share. Where two have one encoding, they differ in implied
  // operands that only some code has, such as M0.
  void findPseudoOpcodes(const TargetInstrInfo &opcodes) {
    for (unsigned pseudo = TargetOpcode::GENERIC_OP_END + 1; pseudo < opcodes.getNumOpcodes(); ++pseudo) {
      const MCInstrDesc &description = opcodes.get(pseudo);
      int encoded = description.isPseudo() ? encodedOpcode(&opcodes, static_cast<int>(pseudo)) : -1;
      if (encoded < 0 || opcodes.get(encoded).getNumOperands() != description.getNumOperands())
        continue;
      const MCInstrDesc *&best = pseudoOpcodes[encoded];
      if (!best || description.implicit_uses().size() < best->implicit_uses().size())
        best = &description;
    }
  }

  void lift(MachineFunction &function) {
    function.getProperties().setNoVRegs().setNoPHIs().resetIsSSA().resetTracksLiveness();
    SaveAndRestore remembering(knownReservedRegisters, &reservedRegisters);
    function.getRegInfo().freezeReservedRegs();
    // Which registers a kernel has is up to its descriptor.
    unsigned registerCount = function.getSubtarget().getRegisterInfo()->getNumRegs();
    std::vector<uint32_t> nonePreserved(MachineOperand::getRegMaskSize(registerCount));
    function.getRegInfo().addPhysRegsUsedFromRegMask(nonePreserved.data());

    ArrayRef<RawBlock> blocks(request->blocks, request->blockCount);
    while (function.size() < blocks.size())
      function.push_back(function.CreateMachineBasicBlock());
    for (auto [raw, block] : zip(blocks, function)) {
      for (uint32_t successor : ArrayRef(raw.successors, raw.successorCount))
        block.addSuccessorWithoutProb(function.getBlockNumbered(successor));
      liftCode(raw.code, block);
    }
  }

  void liftCode(Slice code, MachineBasicBlock &block) {
    const TargetInstrInfo &opcodes = *block.getParent()->getSubtarget().getInstrInfo();
    std::vector<uint8_t> padded(code.size + longestInstruction);
    std::copy_n(code.data, code.size, padded.begin());
    for (uint64_t offset = 0; offset < code.size;) {
      DecodedInstruction decoded = decodeInstruction(*decoder, opcodes, &padded[offset], 0);
      if (decoded.size == 0)
        reportFatalInternalError("LLVM cannot decode an instruction that it has decoded before");
      offset += decoded.size;
      MachineInstr &instruction = append(decoded.instruction, block);
      auto position = static_cast<uint32_t>(fingerprints.size());
      // What the passes add has the number 0.
      instruction.setDebugInstrNum(position + 1);
      fingerprints.push_back(fingerprint(instruction));
      StringRef reason = decoded.warning;
      if (request->verify && (!reason.empty() || !opcodes.verifyInstruction(instruction, reason)))
        receive({RemarkKind::Invalid, position, slice(reason)});
    }
  }

  MachineInstr &append(const MCInst &decoded, MachineBasicBlock &block) {
    MachineFunction &function = *block.getParent();
    const TargetInstrInfo &opcodes = *function.getSubtarget().getInstrInfo();
    const MCInstrDesc *pseudo = pseudoOpcodes.lookup(decoded.getOpcode());
    const MCInstrDesc &description = pseudo ? *pseudo : opcodes.get(decoded.getOpcode());
    MachineInstrBuilder builder = BuildMI(&block, DebugLoc(), description);
    for (unsigned index = 0; index < description.getNumOperands(); ++index) {
      // The decoder leaves out some operands that are not encoded.
      MCOperand operand = index < decoded.size() ? decoded.getOperand(index) : MCOperand::createImm(0);
      if (int tied = description.getOperandConstraint(index, MCOI::TIED_TO); tied >= 0 && !operand.isReg())
        operand = decoded.getOperand(tied);
      if (operand.isReg()) {
        builder.addReg(AMDGPU::mc2PseudoReg(operand.getReg()),
                       getDefRegState(index < description.getNumDefs()));
        continue;
      }
      int64_t value = operand.isImm() ? operand.getImm() : 0;
      if (operand.isExpr())
        operand.getExpr()->evaluateAsAbsolute(value);
      builder.addImm(value);
    }
    fitToWaveSize(&opcodes, *builder);
    if (request->flatIsGlobal && opcodes.getName(description.getOpcode()).starts_with("FLAT_")) {
      auto direction = description.mayStore() ? MachineMemOperand::MOStore : MachineMemOperand::MOLoad;
      builder.addMemOperand(function.getMachineMemOperand(MachinePointerInfo(AMDGPUAS::GLOBAL_ADDRESS),
                                                          direction, LLT::scalar(32), Align(4)));
    }
    return *builder;
  }

  // It changes if any one operand does. They are all registers or numbers.
  static uint64_t fingerprint(const MachineInstr &instruction) {
    uint64_t sum = instruction.getOpcode();
    for (const MachineOperand &operand : instruction.explicit_operands())
      sum = sum * 0x9e3779b97f4a7c15 + (operand.isReg() ? operand.getReg().id() : operand.getImm());
    return sum;
  }

  void compare(MachineFunction &function) {
    for (MachineBasicBlock &block : function) {
      SmallVector<const MachineInstr *> added;
      uint32_t position = 0;
      for (const MachineInstr &instruction : block.instrs()) {
        if (instruction.peekDebugInstrNum() == 0) {
          added.push_back(&instruction);
          continue;
        }
        position = instruction.peekDebugInstrNum() - 1;
        for (const MachineInstr *addition : std::exchange(added, {}))
          propose(RemarkKind::Before, position, *addition);
        if (fingerprint(instruction) != fingerprints[position])
          propose(RemarkKind::Instead, position, instruction);
      }
      for (const MachineInstr *addition : added)
        propose(RemarkKind::After, position, *addition);
    }
  }

  void propose(RemarkKind kind, uint32_t position, const MachineInstr &instruction) {
    int opcode = encodedOpcode(instruction.getMF()->getSubtarget().getInstrInfo(), instruction.getOpcode());
    if (opcode < 0 || instruction.isMetaInstruction() || instruction.isBundle())
      return;
    MCInst lowered;
    lowered.setOpcode(opcode);
    for (const MachineOperand &operand : instruction.explicit_operands())
      lowered.addOperand(operand.isReg() ? MCOperand::createReg(AMDGPU::getMCReg(operand.getReg(), subtarget))
                                         : MCOperand::createImm(operand.getImm()));
    SmallString<16> bytes;
    SmallVector<MCFixup> fixups;
    encoder->encodeInstruction(lowered, bytes, fixups, subtarget);
    receive({kind, position, slice(bytes)});
  }

  const Triple triple{"amdgcn-amd-amdhsa"};
  std::string error;
  const Target &target = *TargetRegistry::lookupTarget(triple, error);
  const std::unique_ptr<TargetMachine> machine;
  const MCSubtargetInfo &subtarget = *machine->getMCSubtargetInfo();
  MCContext context{triple, machine->getMCAsmInfo(), machine->getMCRegisterInfo(), &subtarget};
  const std::unique_ptr<MCDisassembler> decoder{target.createMCDisassembler(subtarget, context)};
  const std::unique_ptr<MCCodeEmitter> encoder{
      target.createMCCodeEmitter(*machine->getMCInstrInfo(), context)};
  LLVMContext irContext;
  Module module{"review", irContext};
  legacy::PassManager passes;
  DenseMap<unsigned, const MCInstrDesc *> pseudoOpcodes;
  BitVector reservedRegisters;

  // The function under review.
  const RawFunction *request = nullptr;
  Callback<RawRemark> receive{};
  std::vector<uint64_t> fingerprints;
};

} // namespace

using ReservedRegisters = BitVector(const TargetRegisterInfo *, const MachineFunction &);
WAVESMITH_REPLACE(ReservedRegisters, "_ZNK4llvm14SIRegisterInfo15getReservedRegsERKNS_15MachineFunctionE",
                  llvmReservedRegisters, rememberedReservedRegisters);

BitVector rememberedReservedRegisters(const TargetRegisterInfo *registers, const MachineFunction &function) {
  if (!knownReservedRegisters)
    return llvmReservedRegisters(registers, function);
  if (knownReservedRegisters->empty())
    *knownReservedRegisters = llvmReservedRegisters(registers, function);
  return *knownReservedRegisters;
}

extern "C" void wavesmith_review(const RawFunction *function, Callback<RawRemark> receive) {
  // Kept, since setting one up takes as long as reviewing thousands of instructions.
  static auto *reviewers = new StringMap<Reviewer>();
  std::string key = (function->processor.ref() + function->features.ref()).str();
  for (Slice pass : function->passes)
    key += pass.ref();
  reviewers->try_emplace(key, *function).first->second.review(*function, receive);
}
