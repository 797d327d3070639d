// The AMDGPU target machine.
#include "bridge.h"

#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace wavesmith;

namespace {

struct MachineSettings {
  Slice processor;
  Slice features;
  uint32_t level;
  bool fuseEverything;
  bool functionSections;
  bool dataSections;
  bool addressSignificance;
};

} // namespace

extern "C" TargetMachine *wavesmith_create_machine(const MachineSettings *settings) {
  Triple triple("amdgcn-amd-amdhsa");
  std::string error;
  TargetOptions options;
  options.AllowFPOpFusion = settings->fuseEverything ? FPOpFusion::Fast : FPOpFusion::Standard;
  options.FunctionSections = settings->functionSections;
  options.DataSections = settings->dataSections;
  options.EmitAddrsig = settings->addressSignificance;
  options.UseInitArray = true;
  options.DebuggerTuning = DebuggerKind::GDB;
  options.MCOptions.AsmVerbose = true;
  options.MCOptions.MCUseDwarfDirectory = MCTargetOptions::EnableDwarfDirectory;
  return TargetRegistry::lookupTarget(triple, error)
      ->createTargetMachine(triple, settings->processor.ref(), settings->features.ref(), options, Reloc::PIC_,
                            std::nullopt, static_cast<CodeGenOptLevel>(settings->level));
}

extern "C" void wavesmith_data_layout(Sink out) {
  out(slice(Triple("amdgcn-amd-amdhsa").computeDataLayout()));
}
