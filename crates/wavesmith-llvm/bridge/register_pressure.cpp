// At each step, the scheduler asks how every ready instruction would change the register pressure. That is a
// quarter of the time for a long unrolled kernel. An answer depends only on the liveness of the instruction's
// own registers, so this remembers it until an instruction that shares one of them is scheduled.
#include "bridge.h"
#include "replace.h"

#include "llvm/CodeGen/MachineInstrBundle.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/MachineScheduler.h"
#include "llvm/CodeGen/RegisterPressure.h"

using namespace llvm;

namespace {

struct Answer {
  // The step at which it was given, or 0.
  unsigned step = 0;
  // Each pressure set that changes, and by how much, modulo 2^32.
  SmallVector<std::pair<unsigned, unsigned>, 6> changes;
};

struct Region {
  const RegPressureTracker &tracker;
  const MachineRegisterInfo &registers;
  unsigned step = 1;
  DenseMap<const MachineInstr *, Answer> answers{};
  // The first step after the latest instruction with this register was scheduled.
  DenseMap<Register, unsigned> changedAt{};

  bool stillHolds(const Answer &answer, const MachineInstr &instruction) const {
    return answer.step != 0 && all_of(const_mi_bundle_ops(instruction), [&](const MachineOperand &operand) {
             if (!operand.isReg() || !operand.getReg())
               return true;
             // Physical registers overlap, but only those that can be allocated count.
             Register name = operand.getReg();
             return name.isVirtual() ? changedAt.lookup(name) <= answer.step : !registers.isAllocatable(name);
           });
  }
};

// Set while a region is scheduled.
thread_local Region *region = nullptr;

} // namespace

using Schedule = void(ScheduleDAGMILive *);
WAVESMITH_REPLACE(Schedule, "_ZN4llvm17ScheduleDAGMILive8scheduleEv", llvmSchedule, scheduleRemembering);

void scheduleRemembering(ScheduleDAGMILive *graph) {
  Region own{graph->getBotRPTracker(), graph->MRI};
  region = wavesmith::remembersAnswers ? &own : nullptr;
  llvmSchedule(graph);
  region = nullptr;
}

using Place = void(ScheduleDAGMILive *, SUnit *, bool);
WAVESMITH_REPLACE(Place, "_ZN4llvm17ScheduleDAGMILive10scheduleMIEPNS_5SUnitEb", llvmPlace, placeAndForget);

void placeAndForget(ScheduleDAGMILive *graph, SUnit *unit, bool atTop) {
  llvmPlace(graph, unit, atTop);
  if (!region)
    return;
  ++region->step;
  for (const MachineOperand &operand : const_mi_bundle_ops(*unit->getInstr()))
    if (operand.isReg() && operand.getReg().isVirtual())
      region->changedAt[operand.getReg()] = region->step;
}

using Pressures = std::vector<unsigned>;
using Upward = void(RegPressureTracker *, const MachineInstr *, Pressures &, Pressures &);
WAVESMITH_REPLACE(Upward,
                  "_ZN4llvm18RegPressureTracker17getUpwardPressureEPKNS_12MachineInstrERSt6vectorIjSaIjEES7_",
                  llvmUpward, rememberedUpward);

void rememberedUpward(RegPressureTracker *tracker, const MachineInstr *instruction, Pressures &after,
                      Pressures &highest) {
  if (!region || tracker != &region->tracker)
    return llvmUpward(tracker, instruction, after, highest);
  const Pressures &before = tracker->getRegSetPressureAtPos();
  Answer &answer = region->answers[instruction];
  if (region->stillHolds(answer, *instruction)) {
    after = before;
    highest = tracker->getPressure().MaxSetPressure;
    for (auto [set, change] : answer.changes) {
      after[set] += change;
      highest[set] = std::max(highest[set], after[set]);
    }
    return;
  }
  llvmUpward(tracker, instruction, after, highest);
  answer = Answer{region->step, {}};
  for (unsigned set = 0; set < after.size(); ++set)
    if (after[set] != before[set])
      answer.changes.emplace_back(set, after[set] - before[set]);
}
