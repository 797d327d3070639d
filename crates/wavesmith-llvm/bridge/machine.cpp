// The AMDGPU target machine and its code generator.
#include "machine.h"
#include "bridge.h"

#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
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

// From code object version 5 on, LLVM 22 has a called function on gfx8 and earlier read the apertures and the
// queue's address through a null pointer. Version 4 finds them through the queue's registers, so such a
// function has its instructions selected under that version.
class VersionSwitch final : public FunctionPass {
public:
  VersionSwitch(Metadata *version) : FunctionPass(ID), version(version) {}

  StringRef getPassName() const override { return "Switch the code object version"; }
  void getAnalysisUsage(AnalysisUsage &usage) const override { usage.setPreservesAll(); }

  bool runOnFunction(Function &function) override {
    if (function.getCallingConv() != CallingConv::AMDGPU_KERNEL)
      function.getParent()->setModuleFlag(Module::Error, flag, version);
    return false;
  }

  static constexpr const char *flag = "amdhsa_code_object_version";
  static char ID;

private:
  Metadata *version;
};

char VersionSwitch::ID = 0;

// Puts a marker at the head of each run of function passes.
class MarkingPassManager final : public legacy::PassManager {
public:
  // Has called functions selected under version 4, and then goes back to the module's own.
  void selectCalledAsVersion4(Module &module) {
    ownVersion = module.getModuleFlag(VersionSwitch::flag);
    version4 = ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(module.getContext()), 400));
  }

  void add(Pass *pass) override {
    bool switches = ownVersion && pass->getPassName() == "AMDGPU DAG->DAG Pattern Instruction Selection";
    if (switches)
      addMarked(new VersionSwitch(version4));
    addMarked(pass);
    if (switches)
      addMarked(new VersionSwitch(ownVersion));
  }

private:
  void addMarked(Pass *pass) {
    bool perFunction = pass->getPassKind() == PT_Function;
    if (perFunction && !marked)
      legacy::PassManager::add(new FunctionMarker);
    if (pass->getPassKind() != PT_Loop && pass->getPassKind() != PT_Region && !pass->getAsImmutablePass())
      marked = perFunction;
    legacy::PassManager::add(pass);
  }

  bool marked = false;
  Metadata *ownVersion = nullptr, *version4 = nullptr;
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

extern "C" bool wavesmith_generate(TargetMachine *machine, Module *module, bool assembly, Sink out) {
  SmallString<0> buffer;
  raw_svector_ostream stream(buffer);
  {
    MarkingPassManager passes;
    if (!machine->getMCSubtargetInfo()->checkFeatures("+aperture-regs"))
      passes.selectCalledAsVersion4(*module);
    passes.add(createTargetTransformInfoWrapperPass(machine->getTargetIRAnalysis()));
    passes.add(new TargetLibraryInfoWrapperPass(machine->getTargetTriple()));
    passes.add(new RuntimeLibraryInfoWrapper(machine->getTargetTriple()));
    if (machine->addPassesToEmitFile(passes, stream, nullptr,
                                     assembly ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile))
      return false;
    settleOptions(*machine, *module);
    passes.run(*module);
  }
  out(slice(buffer));
  return true;
}
