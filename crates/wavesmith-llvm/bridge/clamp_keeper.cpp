// Keeps LLVM 22 from miscompiling saturating additions on gfx8 and earlier.
#include "machine.h"

#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;

namespace {

// To fold a constant into an addition, LLVM changes it to the short encoding, and so drops the clamp that
// made it saturate. That encoding writes VCC, so LLVM leaves alone an addition that seems to read VCC.
class ClampKeeper final : public MachineFunctionPass {
public:
  explicit ClampKeeper(bool begins) : MachineFunctionPass(ID), begins(begins) {}

  StringRef getPassName() const override { return "Keep saturating additions in the long encoding"; }

  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(MachineFunction &function) override {
    const TargetInstrInfo &opcodes = *function.getSubtarget().getInstrInfo();
    const TargetRegisterInfo &registers = *function.getSubtarget().getRegisterInfo();
    bool changed = false;
    for (MachineBasicBlock &block : function)
      for (MachineInstr &instruction : block) {
        if (!saturates(opcodes.getName(instruction.getOpcode()), instruction))
          continue;
        unsigned vcc = 1;
        while (StringRef(registers.getName(vcc)) != "VCC")
          ++vcc;
        int read = instruction.findRegisterUseOperandIdx(vcc, nullptr);
        if (begins)
          MachineInstrBuilder(function, instruction).addReg(vcc, RegState::Implicit);
        else if (read >= static_cast<int>(instruction.getNumExplicitOperands()))
          instruction.removeOperand(static_cast<unsigned>(read));
        changed = true;
      }
    return changed;
  }

  static char ID;

private:
  static bool saturates(StringRef name, const MachineInstr &instruction) {
    bool adds = name == "V_ADD_CO_U32_e64" || name == "V_SUB_CO_U32_e64" || name == "V_SUBREV_CO_U32_e64";
    return adds && instruction.getOperand(instruction.getNumExplicitOperands() - 1).getImm() != 0;
  }

  // Whether it adds the pretended read, or takes it away again.
  bool begins;
};

char ClampKeeper::ID = 0;

} // namespace

Pass *wavesmith::createClampKeeper(bool begins) { return new ClampKeeper(begins); }
