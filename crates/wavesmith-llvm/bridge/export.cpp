// What our own back end has to know of IR, and LLVM's C interface does not tell.
#include "bridge.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MemoryModelRelaxationAnnotations.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace wavesmith;

namespace {

struct RawIndex {
  Value *value;
  int64_t scale;
};

struct RawLoopHints {
  bool mustProgress, disablesUnrolling, asksForUnrolling;
  uint32_t count;
};

} // namespace

// Without the types. The text is static.
extern "C" void wavesmith_intrinsic_name(const Function *function, Slice *out) {
  *out = slice(Intrinsic::getBaseName(function->getIntrinsicID()));
}

// Writes a `getelementptr` as a constant plus scaled indices. Returns false if that cannot be done.
extern "C" bool wavesmith_element_offset(const Module *module, const Value *value, int64_t *constant,
                                         Callback<RawIndex> receive) {
  const auto &element = cast<GEPOperator>(*value);
  const DataLayout &layout = module->getDataLayout();
  unsigned bits = layout.getIndexTypeSizeInBits(element.getType());
  SmallMapVector<Value *, APInt, 4> indices;
  APInt offset(bits, 0);
  if (element.getType()->isVectorTy() || !element.collectOffset(layout, bits, indices, offset))
    return false;
  *constant = offset.getSExtValue();
  for (const auto &[index, scale] : indices)
    receive({index, scale.getSExtValue()});
  return true;
}

// In units in the last place; 0 for a correctly rounded result.
extern "C" float wavesmith_allowed_error(const Value *value) {
  return cast<FPMathOperator>(value)->getFPAccuracy();
}

extern "C" bool wavesmith_fences_only_lds(const Instruction *fence) {
  MMRAMetadata tags(*fence);
  return tags.hasTag("amdgpu-synchronize-as", "local") && !tags.hasTag("amdgpu-synchronize-as", "global");
}

extern "C" void wavesmith_scope_name(const Instruction *atomic, Slice *out) {
  *out = slice(atomic->getContext().getSyncScopeName(*getAtomicSyncScopeID(atomic)).value_or("?"));
}

// Returns whether the branch has any.
extern "C" bool wavesmith_loop_hints(const Instruction *branch, RawLoopHints *out) {
  MDNode *loop = branch->getMetadata(LLVMContext::MD_loop);
  if (!loop)
    return false;
  auto find = [loop](StringRef name) { return findOptionMDForLoopID(loop, name); };
  MDNode *count = find("llvm.loop.unroll.count");
  *out = {branch->getFunction()->mustProgress() || find("llvm.loop.mustprogress"),
          find("llvm.loop.unroll.disable") != nullptr,
          find("llvm.loop.unroll.enable") || find("llvm.loop.unroll.full"),
          count ? static_cast<uint32_t>(mdconst::extract<ConstantInt>(count->getOperand(1))->getZExtValue())
                : 0};
  return true;
}

// The bits of an integer or floating-point constant of at most 64. Returns false for any other.
extern "C" bool wavesmith_constant_bits(const Constant *constant, uint64_t *out) {
  if (const auto *integer = dyn_cast<ConstantInt>(constant))
    *out = integer->getLimitedValue();
  else if (const auto *number = dyn_cast<ConstantFP>(constant))
    *out = number->getValueAPF().bitcastToAPInt().getLimitedValue();
  else if (constant->isNullValue())
    *out = 0;
  else
    return false;
  return true;
}

extern "C" void wavesmith_constant_data(const ConstantDataSequential *constant, Slice *out) {
  *out = slice(constant->getRawDataValues());
}
