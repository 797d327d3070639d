// Calls the workarounds that share a hook.
#include "workarounds.h"

#include "../../../bridge/replace.h"

#include "llvm/CodeGen/SelectionDAGISel.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace wavesmith;

void wavesmith::hookWorkarounds(PassHooks &hooks) {
  hookAbsoluteDifference(hooks);
  hookApertures(hooks);
  hookBallotAfterLoop(hooks);
  hookDualIssue(hooks);
  hookEmptyAssembly(hooks);
  hookEndOfBranch(hooks);
  hookFractionOfInfinity(hooks);
  hookHalfProduct(hooks);
  hookHalfRegisters(hooks);
  hookIndexedRead(hooks);
  hookIrreducibleLoop(hooks);
  hookNarrowDivision(hooks);
  hookPrivateArrayInLds(hooks);
  hookSaturatingAdd(hooks);
  hookSccOfBranch(hooks);
  hookSccOfStackAddress(hooks);
  hookSdwaSignExtension(hooks);
  hookSharedElse(hooks);
  hookSpillInLoop(hooks);
  hookValueLeavingLoop(hooks);
  hookWaitAfterWriteback(hooks);
  hookWaitForVcc(hooks);
  hookWaitInLoop(hooks);
  hookWeakExchange(hooks);
  hookWideZeroCount(hooks);
}

using Fold = Instruction *(void *, CallInst &);
WAVESMITH_REPLACE(Fold, "_ZN4llvm16InstCombinerImpl13visitCallInstERNS_8CallInstE", stockFoldCall,
                  checkedFoldCall);

Instruction *checkedFoldCall(void *combiner, CallInst &call) {
  auto *intrinsic = dyn_cast<IntrinsicInst>(&call);
  if (intrinsic && (foldDropsInfinity(*intrinsic) || foldLosesSignOfProduct(*intrinsic) ||
                    foldSignsZero(*intrinsic) || foldWrapsExponent(*intrinsic)))
    return nullptr;
  return stockFoldCall(combiner, call);
}

using Combine = SDValue(const TargetLowering *, SDNode *, TargetLowering::DAGCombinerInfo &);
WAVESMITH_REPLACE(
    Combine,
    "_ZNK4llvm16SITargetLowering17PerformDAGCombineEPNS_6SDNodeERNS_14TargetLowering15DAGCombinerInfoE",
    stockCombine, checkedCombine);

// A combine is an optimisation, so it is safe to leave one out.
SDValue checkedCombine(const TargetLowering *lowering, SDNode *node, TargetLowering::DAGCombinerInfo &info) {
  if (combineLosesCarry(*node) || combineLetsNanThrough(*node) || combineNegatesMedian(info.DAG, *node))
    return SDValue();
  SDValue combined = stockCombine(lowering, node, info);
  // The node itself means that it was changed in place, and may be gone.
  if (!combined || combined.getNode() == node)
    return combined;
  SDValue original(node, 0);
  bool isWrong = isFlushingDotProduct(info.DAG, original, combined) ||
                 isWrongDotProduct(info.DAG, original, combined) ||
                 isWrongPermutation(info.DAG, original, combined);
  return isWrong ? SDValue() : combined;
}

using Preprocess = void(SelectionDAGISel *);
WAVESMITH_REPLACE(Preprocess, "_ZN4llvm18AMDGPUDAGToDAGISel17PreprocessISelDAGEv", stockPreprocess,
                  preprocessWithWorkarounds);

void preprocessWithWorkarounds(SelectionDAGISel *selector) {
  stockPreprocess(selector);
  SelectionDAG &dag = *selector->CurDAG;
  // This also visits the nodes that the workarounds add, so each must leave its own result alone.
  for (SDNode &node : dag.allnodes()) {
    carryOnVectorUnit(dag, node);
    clampIndexOfWrite(dag, node);
    cleanUniformCarry(dag, node);
    matchTypeOfSign(dag, node);
    hideMedian(dag, node);
    hideZeroMinus(dag, node);
    packMinusZeroAsInteger(dag, node);
    maskWideProduct(dag, node);
    hideShiftAndPack(dag, node);
  }
  dag.RemoveDeadNodes();
}
