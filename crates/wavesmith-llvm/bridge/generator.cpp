// Runs the back end.
#include "bridge.h"
#include "machine.h"

#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Pass.h"

namespace llvm {
class SCEV;
class ScalarEvolution;
} // namespace llvm

using namespace llvm;
using namespace wavesmith;

namespace {

constexpr StringLiteral VersionFlag = "amdhsa_code_object_version";

// Runs a closure on each function, between two of LLVM's passes.
class Hook final : public FunctionPass {
public:
  explicit Hook(std::function<void(Function &)> action) : FunctionPass(ID), action(std::move(action)) {}

  StringRef getPassName() const override { return "Wavesmith's hook"; }
  void getAnalysisUsage(AnalysisUsage &usage) const override { usage.setPreservesAll(); }

  bool runOnFunction(Function &function) override {
    action(function);
    return false;
  }

  static char ID;

private:
  std::function<void(Function &)> action;
};

char Hook::ID = 0;

struct ReuseAnswer {
  bool reusable = false;
  SmallVector<Instruction *, 0> flagsToDrop;
};

// Set while straight-line strength reduction runs. It asks one costly question about an instruction again for
// every later one, before it changes anything, and that is half of the time for a long unrolled kernel.
thread_local std::optional<DenseMap<std::pair<const SCEV *, Instruction *>, ReuseAnswer>> reuseAnswers;

class HookedPassManager final : public legacy::PassManager {
public:
  explicit HookedPassManager(bool hasApertureRegisters) : hasApertureRegisters(hasApertureRegisters) {}

  void add(Pass *pass) override {
    StringRef name = pass->getPassName();
    if (name == "Straight line strength reduction") {
      addBetween([](Function &) { reuseAnswers.emplace(); }, pass, [](Function &) { reuseAnswers.reset(); });
    } else if (name == "AMDGPU DAG->DAG Pattern Instruction Selection" && !hasApertureRegisters) {
      addBetween([this](Function &function) { selectAsVersion4(function); }, pass,
                 [this](Function &function) { restoreVersion(function); });
    } else if (name == "SI Fold Operands" && !hasApertureRegisters) {
      addMarked(createClampKeeper(true));
      addMarked(pass);
      addMarked(createClampKeeper(false));
    } else {
      addMarked(pass);
    }
  }

private:
  // From code object version 5 on, LLVM 22 has a called function on gfx8 and earlier read the apertures and
  // the queue's address through a null pointer. Version 4 finds them through the queue's registers.
  void selectAsVersion4(Function &function) {
    Module &module = *function.getParent();
    ownVersion = module.getModuleFlag(VersionFlag);
    if (ownVersion && function.getCallingConv() != CallingConv::AMDGPU_KERNEL)
      module.setModuleFlag(Module::Error, VersionFlag, uint32_t{400});
  }

  void restoreVersion(Function &function) {
    if (ownVersion)
      function.getParent()->setModuleFlag(Module::Error, VersionFlag, ownVersion);
  }

  void addBetween(std::function<void(Function &)> before, Pass *pass, std::function<void(Function &)> after) {
    addMarked(new Hook(std::move(before)));
    addMarked(pass);
    addMarked(new Hook(std::move(after)));
  }

  // Each run of function passes starts by noting the function, so that a crash can name it.
  void addMarked(Pass *pass) {
    bool perFunction = pass->getPassKind() == PT_Function;
    if (perFunction && !marked)
      legacy::PassManager::add(
          new Hook([](Function &function) { wavesmith_note_function(slice(function.getName())); }));
    if (pass->getPassKind() != PT_Loop && pass->getPassKind() != PT_Region && !pass->getAsImmutablePass())
      marked = perFunction;
    legacy::PassManager::add(pass);
  }

  bool hasApertureRegisters;
  bool marked = false;
  Metadata *ownVersion = nullptr;
};

// The back end's passes. Setting them up and tearing them down is a third of the work for a small kernel,
// so one set serves many modules.
struct Generator {
  TargetMachine &machine;
  SmallString<0> buffer{};
  raw_svector_ostream stream{buffer};
  HookedPassManager passes{machine.getMCSubtargetInfo()->checkFeatures("+aperture-regs")};
};

} // namespace

// The executable is linked with --wrap for ScalarEvolution::canReuseInstruction, which sends its callers
// here.
#define CAN_REUSE                                                                                            \
  "_ZN4llvm15ScalarEvolution19canReuseInstructionEPKNS_4SCEVEPNS_11InstructionERNS_15SmallVectorImplIS5_EE"
using CanReuse = bool(ScalarEvolution *, const SCEV *, Instruction *, SmallVectorImpl<Instruction *> &);
CanReuse llvmCanReuse asm("__real_" CAN_REUSE);
CanReuse rememberedCanReuse asm("__wrap_" CAN_REUSE);

bool rememberedCanReuse(ScalarEvolution *evolution, const SCEV *expression, Instruction *instruction,
                        SmallVectorImpl<Instruction *> &flagsToDrop) {
  if (!reuseAnswers)
    return llvmCanReuse(evolution, expression, instruction, flagsToDrop);
  auto [entry, isNew] = reuseAnswers->try_emplace({expression, instruction});
  ReuseAnswer &answer = entry->second;
  if (isNew)
    answer.reusable = llvmCanReuse(evolution, expression, instruction, answer.flagsToDrop);
  flagsToDrop.append(answer.flagsToDrop);
  return answer.reusable;
}

extern "C" Generator *wavesmith_create_generator(TargetMachine *machine, bool assembly) {
  std::unique_ptr<Generator> generator(new Generator{*machine});
  generator->passes.add(createTargetTransformInfoWrapperPass(machine->getTargetIRAnalysis()));
  generator->passes.add(new TargetLibraryInfoWrapperPass(machine->getTargetTriple()));
  generator->passes.add(new RuntimeLibraryInfoWrapper(machine->getTargetTriple()));
  auto kind = assembly ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile;
  return machine->addPassesToEmitFile(generator->passes, generator->stream, nullptr, kind)
             ? nullptr
             : generator.release();
}

extern "C" void wavesmith_generate(Generator *generator, Module *module, Sink out) {
  settleOptions(generator->machine, *module);
  generator->passes.run(*module);
  out(slice(generator->buffer));
  generator->buffer.clear();
}

extern "C" void wavesmith_destroy_generator(Generator *generator) { delete generator; }
