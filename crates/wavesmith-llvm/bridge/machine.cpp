// The AMDGPU target machine and its code generator.
#include "bridge.h"
#include "machine.h"

#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Pass.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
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

// Records which function the passes after it are working on.
class FunctionMarker final : public FunctionPass {
public:
  FunctionMarker() : FunctionPass(ID) {}

  StringRef getPassName() const override { return "Note the current function"; }
  void getAnalysisUsage(AnalysisUsage &usage) const override { usage.setPreservesAll(); }

  bool runOnFunction(Function &function) override {
    wavesmith_note_function(slice(function.getName()));
    return false;
  }

  static char ID;
};

char FunctionMarker::ID = 0;

// Puts a marker at the head of each run of function passes.
class MarkingPassManager final : public legacy::PassManager {
public:
  void add(Pass *pass) override {
    bool perFunction = pass->getPassKind() == PT_Function;
    if (perFunction && !marked)
      legacy::PassManager::add(new FunctionMarker);
    if (pass->getPassKind() != PT_Loop && pass->getPassKind() != PT_Region && !pass->getAsImmutablePass())
      marked = perFunction;
    legacy::PassManager::add(pass);
  }

private:
  bool marked = false;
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
      ->createTargetMachine(triple, settings->processor.ref(), settings->features.ref(), options, Reloc::PIC_, std::nullopt,
                            static_cast<CodeGenOptLevel>(settings->level));
}

extern "C" void wavesmith_data_layout(Sink out) { out(slice(Triple("amdgcn-amd-amdhsa").computeDataLayout())); }

extern "C" bool wavesmith_generate(TargetMachine *machine, Module *module, bool assembly, Sink out) {
  SmallString<0> buffer;
  raw_svector_ostream stream(buffer);
  {
    MarkingPassManager passes;
    passes.add(createTargetTransformInfoWrapperPass(machine->getTargetIRAnalysis()));
    passes.add(new TargetLibraryInfoWrapperPass(machine->getTargetTriple()));
    passes.add(new RuntimeLibraryInfoWrapper(machine->getTargetTriple()));
    if (machine->addPassesToEmitFile(passes, stream, nullptr, assembly ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile))
      return false;
    settleOptions(*machine, *module);
    passes.run(*module);
  }
  out(slice(buffer));
  return true;
}
