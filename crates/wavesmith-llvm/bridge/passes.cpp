// Runs the optimiser.
#include "bridge.h"
#include "machine.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"

using namespace llvm;
using namespace wavesmith;

namespace {

struct Tuning {
  bool unrollLoops;
  bool vectorizeLoops;
  bool vectorizeStraightLines;
  bool mergeFunctions;
  bool interchangeLoops;
  bool fuseLoops;
  bool devirtualizeSpeculatively;
  // Leaves calls to printf for a later job to lower.
  bool keepPrintf;
  // Honours -mllvm options that print, time or bisect passes.
  bool instrument;
  // Functions with this attribute are already simplified.
  Slice simplifiedAttribute;
  // Functions with this attribute are left alone altogether.
  Slice untouchedAttribute;
};

const Function *functionOf(const Any &unit) {
  if (auto *function = any_cast<const Function *>(&unit))
    return *function;
  if (auto *loop = any_cast<const Loop *>(&unit))
    return (*loop)->getHeader()->getParent();
  return nullptr;
}

// LLVM's pass for these analyses the uniformity of each function, whether or not it calls one.
bool hasIntrinsicsAcrossLanes(const Module &module) {
  return any_of(module, [](const Function &function) {
    return is_contained({Intrinsic::amdgcn_ballot, Intrinsic::amdgcn_permlane64,
                         Intrinsic::amdgcn_readfirstlane, Intrinsic::amdgcn_readlane},
                        function.getIntrinsicID());
  });
}

// Decides which optional passes run on what.
class Gate {
public:
  explicit Gate(const Tuning &tuning) : tuning(tuning) {}

  bool admits(StringRef pass, const Any &unit) {
    const Function *function = functionOf(unit);
    if (!function) {
      current = nullptr;
      // The standard pipelines start their second half, after inlining, with this pass.
      simplifying &= pass != "EliminateAvailableExternallyPass";
      return !(tuning.keepPrintf && pass == "AMDGPUPrintfRuntimeBindingPass");
    }
    if (function != current) {
      current = function;
      wavesmith_note_function(slice(function->getName()));
      skipCurrent = function->hasOptNone() || function->hasFnAttribute(tuning.untouchedAttribute.ref()) ||
                    (simplifying && function->hasFnAttribute(tuning.simplifiedAttribute.ref()));
    }
    if (pass == "AMDGPUUniformIntrinsicCombinePass")
      return !skipCurrent && hasIntrinsicsAcrossLanes(*function->getParent());
    return !skipCurrent;
  }

private:
  const Tuning &tuning;
  const Function *current = nullptr;
  bool skipCurrent = false;
  bool simplifying = true;
};

} // namespace

// `pipeline` is in the syntax of `opt -passes`.
extern "C" bool wavesmith_run_passes(TargetMachine *machine, Module *module, Slice pipeline,
                                     const Tuning *tuning, Sink error) {
  // This is the commonest pipeline, and it takes less time than registering the analyses, which it does not
  // use.
  if (pipeline.ref() == "globaldce" && !tuning->instrument) {
    ModuleAnalysisManager none;
    GlobalDCEPass().run(*module, none);
    return true;
  }
  PipelineTuningOptions options;
  options.LoopUnrolling = options.LoopInterleaving = tuning->unrollLoops;
  options.LoopVectorization = tuning->vectorizeLoops;
  options.SLPVectorization = tuning->vectorizeStraightLines;
  options.MergeFunctions = tuning->mergeFunctions;
  options.LoopInterchange = tuning->interchangeLoops;
  options.LoopFusion = tuning->fuseLoops;
  options.DevirtualizeSpeculatively = tuning->devirtualizeSpeculatively;
  options.CallGraphProfile = false;

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassInstrumentationCallbacks callbacks;
  Gate gate(*tuning);
  callbacks.registerShouldRunOptionalPassCallback(
      [&](StringRef pass, Any unit) { return gate.admits(pass, unit); });
  std::optional<StandardInstrumentations> standard;
  if (tuning->instrument)
    standard.emplace(module->getContext(), false).registerCallbacks(callbacks, &modules);

  PassBuilder builder(machine, options, std::nullopt, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes;
  if (Error failure = builder.parsePassPipeline(passes, pipeline.ref())) {
    error(slice(toString(std::move(failure))));
    return false;
  }
  settleOptions(*machine, *module);
  passes.run(*module, modules);
  return true;
}
