// On gfx11, when the two halves of a v_dual read registers of the same parity in the same position, hardware
// may fail to wait for one that is still being computed. LLVM pairs them if only their banks differ. This
// refuses such a pair unless both registers were written long enough ago, and looks for other operands that
// make it safe.
#include "../../bridge/replace.h"
#include "hooks/machine_code.h"
#include "hooks/pass_hooks.h"
#include "hooks/workarounds.h"

using namespace llvm;
using namespace wavesmith;

namespace {

// Well above the ten or so instructions that can be issued while the slowest result is under way.
constexpr unsigned InstructionsInFlight = 16;
// The paths back multiply at each join.
constexpr unsigned MostJoins = 2;

// The scheduler asks about pairs only to choose an order, and is given LLVM's answer. It is greedy, so one
// refusal could cost it most of a block's pairs.
thread_local bool isScheduling = false;

std::optional<unsigned> vectorRegisterNumber(const MachineInstr &instruction, const MachineOperand &operand) {
  if (!operand.isReg() || !operand.getReg().isPhysical())
    return std::nullopt;
  StringRef name = instruction.getMF()->getSubtarget().getRegisterInfo()->getName(operand.getReg());
  unsigned number;
  return name.consume_front("VGPR") && !name.consumeInteger(10, number) ? std::optional(number)
                                                                        : std::nullopt;
}

// An instruction's first two sources. The constant of a v_fmamk stands between them, and has no position.
SmallVector<const MachineOperand *, 2> sourcesOf(const MachineInstr &instruction) {
  SmallVector<const MachineOperand *, 2> sources;
  for (const MachineOperand &operand : instruction.explicit_uses())
    if (sources.size() < 2 && (sources.empty() || operand.isReg()))
      sources.push_back(&operand);
  return sources;
}

bool mayBeInFlight(const MachineBasicBlock &block, MachineBasicBlock::const_reverse_instr_iterator from,
                   Register source, unsigned distance, unsigned joinsPassed) {
  const TargetRegisterInfo *registers = block.getParent()->getSubtarget().getRegisterInfo();
  for (const MachineInstr &earlier : make_range(from, block.instr_rend())) {
    if (earlier.isBundle())
      continue;
    // What comes from memory is waited for by a counter.
    if (earlier.isCall() || earlier.modifiesRegister(source, registers))
      return earlier.isCall() || earlier.isInlineAsm() || !earlier.mayLoad(MachineInstr::IgnoreBundle);
    if (opcodeName(earlier).starts_with("V_") && ++distance >= InstructionsInFlight)
      return false;
  }
  // A function's arguments may be in flight.
  if (block.pred_empty())
    return block.getParent()->getFunction().getCallingConv() != CallingConv::AMDGPU_KERNEL;
  if (block.pred_size() > 1 && ++joinsPassed > MostJoins)
    return true;
  return any_of(block.predecessors(), [&](const MachineBasicBlock *before) {
    return mayBeInFlight(*before, before->instr_rbegin(), source, distance + 1, joinsPassed);
  });
}

bool mayLoseInterlock(const MachineInstr &first, const MachineInstr &second) {
  auto isRecent = [](const MachineInstr &user, const MachineOperand *source) {
    return mayBeInFlight(*user.getParent(), std::next(user.getReverseIterator()), source->getReg(), 0, 0);
  };
  for (auto [one, other] : zip(sourcesOf(first), sourcesOf(second))) {
    std::optional<unsigned> oneNumber = vectorRegisterNumber(first, *one),
                            otherNumber = vectorRegisterNumber(second, *other);
    if (oneNumber && otherNumber && *oneNumber % 2 == *otherNumber % 2 &&
        (isRecent(first, one) || isRecent(second, other)))
      return true;
  }
  return false;
}

} // namespace

using CanPair = bool(const TargetInstrInfo &, const MachineInstr &, const MachineInstr &, bool);
WAVESMITH_REPLACE(CanPair, "_ZN4llvm23checkVOPDRegConstraintsERKNS_11SIInstrInfoERKNS_12MachineInstrES5_b",
                  stockCanPair, canPair);

bool canPair(const TargetInstrInfo &opcodes, const MachineInstr &first, const MachineInstr &second,
             bool isLongForm) {
  return stockCanPair(opcodes, first, second, isLongForm) &&
         (isScheduling || !mayLoseInterlock(first, second) ||
          first.getMF()->getSubtarget().checkFeatures("+gfx12-insts"));
}

namespace {

// The rest wins back refused pairs. It only guesses what LLVM will pair, and `canPair` has the last word.

constexpr unsigned LongestStretch = 128;
// VGPRs are given out in multiples of this, so the rest of the last multiple costs nothing.
constexpr unsigned Granule = 8;

bool canBeFirstHalf(const MachineInstr &instruction) {
  return is_contained({"V_ADD_F32_e32", "V_SUB_F32_e32", "V_SUBREV_F32_e32", "V_MUL_F32_e32",
                       "V_FMAC_F32_e32", "V_FMAAK_F32", "V_FMAMK_F32", "V_MIN_F32_e32", "V_MAX_F32_e32",
                       "V_CNDMASK_B32_e32", "V_MOV_B32_e32"},
                      opcodeName(instruction));
}

bool canBeHalf(const MachineInstr &instruction) {
  return canBeFirstHalf(instruction) ||
         is_contained({"V_ADD_U32_e32", "V_AND_B32_e32", "V_LSHLREV_B32_e32"}, opcodeName(instruction));
}

const TargetInstrInfo &opcodesOf(const MachineInstr &instruction) {
  return *instruction.getMF()->getSubtarget().getInstrInfo();
}

bool pairs(const MachineInstr &first, const MachineInstr &second, CanPair *check = canPair) {
  return canBeHalf(first) && canBeHalf(second) && (canBeFirstHalf(first) || canBeFirstHalf(second)) &&
         check(opcodesOf(first), first, second, false);
}

unsigned countPairs(ArrayRef<MachineInstr *> stretch) {
  unsigned count = 0;
  for (size_t at = 1; at < stretch.size(); ++at)
    if (pairs(*stretch[at - 1], *stretch[at]))
      ++count, ++at;
  return count;
}

bool pairBySwapping(MachineInstr &first, MachineInstr &second) {
  for (MachineInstr *half : {&first, &second})
    if (half->isCommutable() && opcodesOf(first).commuteInstruction(*half)) {
      if (pairs(first, second))
        return true;
      opcodesOf(first).commuteInstruction(*half);
    }
  return false;
}

// A VGPR of this parity that a kernel has and does not use.
std::optional<Register> spareRegister(const MachineFunction &function, unsigned parity) {
  if (function.getFunction().getCallingConv() != CallingConv::AMDGPU_KERNEL)
    return std::nullopt;
  const MachineRegisterInfo &registers = function.getRegInfo();
  auto vgpr = [&](unsigned number) { return registerNamed(function, "VGPR" + std::to_string(number)); };
  unsigned used = 256;
  while (used > 0 && !registers.isPhysRegUsed(vgpr(used - 1)))
    --used;
  unsigned number = used + (used + parity) % 2;
  if (number >= alignTo(used, Granule) || registers.isReserved(vgpr(number)))
    return std::nullopt;
  return vgpr(number);
}

// A value that many instructions read, such as a mean, can stand in the way of a pair at each of them. This
// has those from `first` on read a copy of the other parity, if that saves more than the copy costs.
bool pairByCopying(MachineInstr &first, Register value, unsigned parity) {
  MachineFunction &function = *first.getMF();
  const TargetRegisterInfo *registers = function.getSubtarget().getRegisterInfo();
  Register exec = registerNamed(function, "EXEC");
  SmallVector<MachineInstr *> stretch;
  SmallVector<MachineOperand *> reads;
  for (MachineInstr &next : make_range(MachineBasicBlock::iterator(first), first.getParent()->end())) {
    if (next.isDebugInstr())
      continue;
    if (stretch.size() == LongestStretch || next.isInlineAsm() || next.modifiesRegister(value, registers) ||
        next.modifiesRegister(exec, registers))
      break;
    stretch.push_back(&next);
    if (canBeHalf(next))
      for (MachineOperand &operand : next.explicit_uses())
        if (operand.isReg() && operand.getReg() == value)
          reads.push_back(&operand);
  }
  std::optional<Register> copy = reads.size() > 2 ? spareRegister(function, 1 - parity) : std::nullopt;
  if (!copy)
    return false;
  unsigned before = countPairs(stretch);
  const TargetInstrInfo &opcodes = opcodesOf(first);
  MachineInstr *move = BuildMI(*first.getParent(), first, first.getDebugLoc(),
                               opcodes.get(opcodeNamed(opcodes, "V_MOV_B32_e32")), *copy)
                           .addReg(value);
  for (MachineOperand *read : reads)
    read->setReg(*copy);
  if (countPairs(stretch) > before + 1)
    return true;
  for (MachineOperand *read : reads)
    read->setReg(value);
  move->eraseFromParent();
  return false;
}

void winBack(MachineInstr &first, MachineInstr &second) {
  if (pairBySwapping(first, second))
    return;
  for (MachineInstr *half : {&first, &second})
    for (const MachineOperand *source : sourcesOf(*half))
      if (std::optional<unsigned> number = vectorRegisterNumber(*half, *source))
        if (pairByCopying(first, source->getReg(), *number % 2))
          return;
}

void winBackPairs(MachineFunction &function) {
  if (function.getFunction().hasOptNone() || function.getSubtarget().checkFeatures("+wavefrontsize64"))
    return;
  for (MachineBasicBlock &block : function) {
    MachineInstr *first = nullptr;
    for (MachineInstr &second : block) {
      if (second.isDebugInstr())
        continue;
      if (first && pairs(*first, second, stockCanPair) && !pairs(*first, second))
        winBack(*first, second);
      first = first && pairs(*first, second) ? nullptr : &second;
    }
  }
}

} // namespace

void wavesmith::hookDualIssue(PassHooks &hooks) {
  if (hooks.level() == 0 || !hooks.gpuHas("+gfx11-insts") || hooks.gpuHas("+gfx12-insts"))
    return;
  hooks.before("PostRA Machine Instruction Scheduler", [](MachineFunction &) { isScheduling = true; });
  hooks.after("PostRA Machine Instruction Scheduler", [](MachineFunction &) { isScheduling = false; });
  hooks.before("GCN Create VOPD Instructions", winBackPairs);
}
