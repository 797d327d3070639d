// LLVM takes `x < 0 ? x : 0` for a minimum. But the instruction counts -0 as less than +0, and the comparison
// does not.
#include "../../bridge/replace.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/KnownFPClass.h"

using namespace llvm;

namespace {

// Whether the select and the instruction can differ when both values are zeros.
bool mayPickOtherZero(const SelectInst &select, bool isMaximum) {
  auto *comparison = dyn_cast<FCmpInst>(select.getCondition());
  if (!comparison || !isa<FPMathOperator>(select) || select.hasNoSignedZeros())
    return false;
  const Value *picked = select.getTrueValue(), *other = select.getFalseValue();
  if (!FCmpInst::compare(APFloat(0.0), APFloat(0.0), comparison->getPredicate()))
    std::swap(picked, other);
  auto mayBe = [&](const Value *value, FPClassTest zero) {
    return !computeKnownFPClass(value, select.getDataLayout(), zero).isKnownNever(zero);
  };
  return mayBe(picked, isMaximum ? fcNegZero : fcPosZero) && mayBe(other, isMaximum ? fcPosZero : fcNegZero);
}

} // namespace

using Match = SelectPatternResult(Value *, Value *&, Value *&, Instruction::CastOps *, unsigned);
WAVESMITH_REPLACE(Match, "_ZN4llvm18matchSelectPatternEPNS_5ValueERS1_S2_PNS_11Instruction7CastOpsEj",
                  stockMatchSelect, matchSelect);

SelectPatternResult matchSelect(Value *select, Value *&left, Value *&right, Instruction::CastOps *conversion,
                                unsigned depth) {
  SelectPatternResult pattern = stockMatchSelect(select, left, right, conversion, depth);
  bool isExtremum = pattern.Flavor == SPF_FMINNUM || pattern.Flavor == SPF_FMAXNUM;
  if (!isExtremum)
    return pattern;
  // To move a conversion out, LLVM makes a new select, which may pick either zero.
  bool isMaximum = pattern.Flavor == SPF_FMAXNUM, isConverted = left->getType() != select->getType();
  const auto &choice = *cast<SelectInst>(select);
  if (mayPickOtherZero(choice, isMaximum) || (isConverted && mayPickOtherZero(choice, !isMaximum)))
    return {SPF_UNKNOWN, SPNB_NA, false};
  return pattern;
}
