// The entry points of the workarounds that share a hook. Each is defined in the file that explains its fault.
#pragma once

namespace llvm {
class IntrinsicInst;
class SDNode;
class SDValue;
class SelectionDAG;
class Target;
} // namespace llvm

namespace wavesmith {

class PassHooks;

// Adds the hooks of all workarounds that this GPU and level need.
void hookWorkarounds(PassHooks &hooks);

// Once, when the target has been registered.
void hookAssembler(llvm::Target &target);

void hookAbsoluteDifference(PassHooks &hooks);
void hookApertures(PassHooks &hooks);
void hookBallotAfterLoop(PassHooks &hooks);
void hookDualIssue(PassHooks &hooks);
void hookEmptyAssembly(PassHooks &hooks);
void hookEndOfBranch(PassHooks &hooks);
void hookFractionOfInfinity(PassHooks &hooks);
void hookHalfProduct(PassHooks &hooks);
void hookHalfRegisters(PassHooks &hooks);
void hookIndexedRead(PassHooks &hooks);
void hookIrreducibleLoop(PassHooks &hooks);
void hookNarrowDivision(PassHooks &hooks);
void hookPrivateArrayInLds(PassHooks &hooks);
void hookSaturatingAdd(PassHooks &hooks);
void hookSccOfBranch(PassHooks &hooks);
void hookSccOfStackAddress(PassHooks &hooks);
void hookSdwaSignExtension(PassHooks &hooks);
void hookSharedElse(PassHooks &hooks);
void hookSpillInLoop(PassHooks &hooks);
void hookValueLeavingLoop(PassHooks &hooks);
void hookWaitAfterWriteback(PassHooks &hooks);
void hookWaitForVcc(PassHooks &hooks);
void hookWaitInLoop(PassHooks &hooks);
void hookWeakExchange(PassHooks &hooks);
void hookWideZeroCount(PassHooks &hooks);

// Whether the optimiser would go wrong on this call.
bool foldDropsInfinity(const llvm::IntrinsicInst &call);
bool foldLosesSignOfProduct(const llvm::IntrinsicInst &call);
bool foldSignsZero(const llvm::IntrinsicInst &call);
bool foldWrapsExponent(const llvm::IntrinsicInst &call);

// Whether the back end's combine would go wrong on this node.
bool combineLosesCarry(const llvm::SDNode &node);
bool combineNegatesMedian(const llvm::SelectionDAG &dag, const llvm::SDNode &node);
bool combineLetsNanThrough(const llvm::SDNode &node);

// Whether the back end's combine has gone wrong.
bool isFlushingDotProduct(const llvm::SelectionDAG &dag, llvm::SDValue original, llvm::SDValue combined);
bool isWrongPermutation(const llvm::SelectionDAG &dag, llvm::SDValue original, llvm::SDValue combined);
bool isWrongDotProduct(const llvm::SelectionDAG &dag, llvm::SDValue original, llvm::SDValue combined);

// These change a node just before selection, after the last combine.
void carryOnVectorUnit(llvm::SelectionDAG &dag, llvm::SDNode &node);
void clampIndexOfWrite(llvm::SelectionDAG &dag, llvm::SDNode &node);
void cleanUniformCarry(llvm::SelectionDAG &dag, llvm::SDNode &node);
void matchTypeOfSign(llvm::SelectionDAG &dag, llvm::SDNode &node);
void hideMedian(llvm::SelectionDAG &dag, llvm::SDNode &node);
void packMinusZeroAsInteger(llvm::SelectionDAG &dag, llvm::SDNode &node);
void hideZeroMinus(llvm::SelectionDAG &dag, llvm::SDNode &node);
void maskWideProduct(llvm::SelectionDAG &dag, llvm::SDNode &node);
void hideShiftAndPack(llvm::SelectionDAG &dag, llvm::SDNode &node);

} // namespace wavesmith
