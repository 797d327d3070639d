// Copies a library function from one context to another. LLVM can do that only by way of bitcode and its
// linker, which take several times as long for a function of the usual size.
#include "bridge.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace wavesmith;

namespace {

using Attachments = SmallVector<std::pair<unsigned, MDNode *>, 4>;

// Whatever these functions allow, `Copier` copies whole.

bool isPlain(Type *type) {
  if (auto *structure = dyn_cast<StructType>(type))
    return structure->isLiteral() && all_of(structure->elements(), [](Type *part) { return isPlain(part); });
  if (auto *vector = dyn_cast<FixedVectorType>(type))
    type = vector->getElementType();
  return type->isVoidTy() || type->isIntOrPtrTy() || type->isFloatingPointTy();
}

bool isPlain(const Constant &constant) {
  if (isa<ConstantVector, ConstantStruct>(constant))
    return all_of(constant.operands(), [](const Use &part) { return isPlain(*cast<Constant>(part)); });
  return isPlain(constant.getType()) && isa<ConstantInt, ConstantFP, ConstantPointerNull, UndefValue,
                                            ConstantAggregateZero, ConstantDataVector>(constant);
}

bool isPlain(const Metadata *metadata) {
  if (auto *tuple = dyn_cast_or_null<MDTuple>(metadata))
    return tuple->isUniqued() &&
           all_of(tuple->operands(), [](const Metadata *part) { return isPlain(part); });
  auto *constant = dyn_cast_or_null<ConstantAsMetadata>(metadata);
  return constant ? isPlain(*constant->getValue()) : isa_and_present<MDString>(metadata);
}

bool isPlain(AttributeList attributes) {
  auto isComplex = [](Attribute one) { return one.isTypeAttribute() || one.isConstantRangeListAttribute(); };
  return none_of(attributes, [&](AttributeSet set) { return any_of(set, isComplex); });
}

bool isPlain(const Instruction &instruction) {
  Attachments attachments;
  instruction.getAllMetadata(attachments);
  auto isPlainOperand = [](const Use &operand) {
    auto *constant = dyn_cast<Constant>(operand);
    return constant ? isPlain(*constant) : isa<Instruction, Argument, BasicBlock>(operand);
  };
  if (!isPlain(instruction.getType()) ||
      !all_of(attachments, [](const auto &attachment) { return isPlain(attachment.second); }))
    return false;
  if (auto *call = dyn_cast<CallInst>(&instruction))
    return call->getIntrinsicID() != Intrinsic::not_intrinsic && !call->hasOperandBundles() &&
           isPlain(call->getAttributes()) && all_of(call->args(), isPlainOperand);
  if (auto *address = dyn_cast<GetElementPtrInst>(&instruction);
      address && !isPlain(address->getSourceElementType()))
    return false;
  return all_of(instruction.operands(), isPlainOperand) &&
         isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst, PHINode,
             GetElementPtrInst, LoadInst, StoreInst, FenceInst, AtomicRMWInst, ExtractElementInst,
             InsertElementInst, ShuffleVectorInst, ExtractValueInst, InsertValueInst, BranchInst, SwitchInst,
             ReturnInst, UnreachableInst>(instruction);
}

bool hasPlainHead(const Function &function) {
  return !function.isVarArg() && isPlain(function.getAttributes()) && !function.hasMetadata() &&
         !function.hasSection() && !function.hasComdat() && !function.hasGC() &&
         function.getNumOperands() == 0 &&
         all_of(function.getFunctionType()->subtypes(), [](Type *type) { return isPlain(type); });
}

class Copier {
public:
  Copier(const Module &source, Module &target) : source(source), target(target) {}

  FunctionType *copy(FunctionType *type) {
    return FunctionType::get(copy(type->getReturnType()), copy(type->params()), /*isVarArg=*/false);
  }

  // Adds the function, with no name, and declares the intrinsics that it calls.
  Function &define(const Function &function) {
    Function &result = declare(function, "");
    for (const Function &intrinsic : source)
      if (&intrinsic != &function) {
        Function *declared = target.getFunction(intrinsic.getName());
        values[&intrinsic] = declared ? declared : &declare(intrinsic, intrinsic.getName());
      }
    for (auto [argument, ours] : zip(function.args(), result.args()))
      values[&argument] = &ours;
    for (const BasicBlock &block : function)
      values[&block] = BasicBlock::Create(context, "", &result);
    // In this order, only a phi can come before an operand.
    for (const BasicBlock *block : ReversePostOrderTraversal(&function))
      for (const Instruction &instruction : *block)
        append(instruction, copy(block));
    for (const BasicBlock &block : function)
      for (const PHINode &phi : block.phis())
        for (auto [value, from] : zip(phi.incoming_values(), phi.blocks()))
          cast<PHINode>(values[&phi])->addIncoming(copy(value.get()), copy(from));
    return result;
  }

private:
  Function &declare(const Function &function, StringRef name) {
    Function *result = Function::Create(copy(function.getFunctionType()), function.getLinkage(),
                                        function.getAddressSpace(), name, &target);
    result->setAttributes(copy(function.getAttributes(), function.arg_size()));
    result->setCallingConv(function.getCallingConv());
    result->setVisibility(function.getVisibility());
    result->setUnnamedAddr(function.getUnnamedAddr());
    result->setDSOLocal(function.isDSOLocal());
    result->setAlignment(function.getAlign());
    return *result;
  }

  void append(const Instruction &instruction, BasicBlock *block) {
    Instruction *result = create(instruction);
    result->insertInto(block, block->end());
    result->copyIRFlags(&instruction);
    Attachments attachments;
    instruction.getAllMetadata(attachments);
    if (kindNames.empty() && !attachments.empty())
      source.getMDKindNames(kindNames);
    for (auto [kind, node] : attachments)
      result->setMetadata(kindNames[kind], cast<MDNode>(copy(node)));
    values[&instruction] = result;
  }

  Instruction *create(const Instruction &instruction) {
    Type *type = copy(instruction.getType());
    if (isa<PHINode>(instruction))
      return PHINode::Create(type, instruction.getNumOperands());
    SmallVector<Value *, 8> operands;
    for (const Use &operand : instruction.operands())
      operands.push_back(copy(operand.get()));
    if (instruction.isTerminator())
      return createExit(instruction, operands);
    if (isa<LoadInst, StoreInst, FenceInst, AtomicRMWInst>(instruction))
      return createAccess(instruction, type, operands);
    if (auto *binary = dyn_cast<BinaryOperator>(&instruction))
      return BinaryOperator::Create(binary->getOpcode(), operands[0], operands[1]);
    if (auto *unary = dyn_cast<UnaryOperator>(&instruction))
      return UnaryOperator::Create(unary->getOpcode(), operands[0]);
    if (auto *conversion = dyn_cast<CastInst>(&instruction))
      return CastInst::Create(conversion->getOpcode(), operands[0], type);
    if (auto *comparison = dyn_cast<CmpInst>(&instruction))
      return CmpInst::Create(comparison->getOpcode(), comparison->getPredicate(), operands[0], operands[1]);
    if (isa<SelectInst>(instruction))
      return SelectInst::Create(operands[0], operands[1], operands[2]);
    if (isa<FreezeInst>(instruction))
      return new FreezeInst(operands[0]);
    if (auto *address = dyn_cast<GetElementPtrInst>(&instruction))
      return GetElementPtrInst::Create(copy(address->getSourceElementType()), operands[0],
                                       ArrayRef(operands).drop_front());
    if (isa<ExtractElementInst>(instruction))
      return ExtractElementInst::Create(operands[0], operands[1]);
    if (isa<InsertElementInst>(instruction))
      return InsertElementInst::Create(operands[0], operands[1], operands[2]);
    if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
      return new ShuffleVectorInst(operands[0], operands[1], shuffle->getShuffleMask());
    if (auto *extract = dyn_cast<ExtractValueInst>(&instruction))
      return ExtractValueInst::Create(operands[0], extract->getIndices());
    if (auto *insert = dyn_cast<InsertValueInst>(&instruction))
      return InsertValueInst::Create(operands[0], operands[1], insert->getIndices());
    const auto &call = cast<CallInst>(instruction);
    CallInst *result = CallInst::Create(cast<Function>(operands.back()), ArrayRef(operands).drop_back());
    result->setTailCallKind(call.getTailCallKind());
    result->setCallingConv(call.getCallingConv());
    result->setAttributes(copy(call.getAttributes(), call.arg_size()));
    return result;
  }

  Instruction *createExit(const Instruction &instruction, ArrayRef<Value *> operands) {
    if (auto *branch = dyn_cast<BranchInst>(&instruction)) {
      BasicBlock *first = copy(branch->getSuccessor(0));
      return branch->isUnconditional()
                 ? BranchInst::Create(first)
                 : BranchInst::Create(first, copy(branch->getSuccessor(1)), copy(branch->getCondition()));
    }
    if (auto *choice = dyn_cast<SwitchInst>(&instruction)) {
      auto *result = SwitchInst::Create(operands[0], copy(choice->getDefaultDest()), choice->getNumCases());
      for (const auto &arm : choice->cases())
        result->addCase(cast<ConstantInt>(copy(arm.getCaseValue())), copy(arm.getCaseSuccessor()));
      return result;
    }
    if (isa<ReturnInst>(instruction))
      return ReturnInst::Create(context, operands.empty() ? nullptr : operands[0]);
    return new UnreachableInst(context);
  }

  Instruction *createAccess(const Instruction &instruction, Type *type, ArrayRef<Value *> operands) {
    SyncScope::ID ownScope = getAtomicSyncScopeID(&instruction).value_or(SyncScope::System);
    SyncScope::ID scope = context.getOrInsertSyncScopeID(*source.getContext().getSyncScopeName(ownScope));
    if (auto *load = dyn_cast<LoadInst>(&instruction))
      return new LoadInst(type, operands[0], "", load->isVolatile(), load->getAlign(), load->getOrdering(),
                          scope);
    if (auto *store = dyn_cast<StoreInst>(&instruction))
      return new StoreInst(operands[0], operands[1], store->isVolatile(), store->getAlign(),
                           store->getOrdering(), scope);
    if (auto *fence = dyn_cast<FenceInst>(&instruction))
      return new FenceInst(context, fence->getOrdering(), scope);
    const auto &update = cast<AtomicRMWInst>(instruction);
    auto *result = new AtomicRMWInst(update.getOperation(), operands[0], operands[1], update.getAlign(),
                                     update.getOrdering(), scope);
    result->setVolatile(update.isVolatile());
    return result;
  }

  BasicBlock *copy(const BasicBlock *block) { return cast<BasicBlock>(values[block]); }

  Value *copy(const Value *value) {
    return isa<ConstantData, ConstantAggregate>(value) ? copy(cast<Constant>(value)) : values[value];
  }

  Constant *copy(const Constant *constant) {
    Type *type = copy(constant->getType());
    if (isa<UndefValue>(constant))
      return isa<PoisonValue>(constant) ? PoisonValue::get(type) : UndefValue::get(type);
    if (auto *integer = dyn_cast<ConstantInt>(constant))
      return ConstantInt::get(type, integer->getValue());
    if (auto *real = dyn_cast<ConstantFP>(constant))
      return ConstantFP::get(type, real->getValue());
    if (constant->isNullValue())
      return Constant::getNullValue(type);
    SmallVector<Constant *, 16> parts;
    while (const Constant *part = constant->getAggregateElement(static_cast<unsigned>(parts.size())))
      parts.push_back(copy(part));
    return type->isVectorTy() ? ConstantVector::get(parts)
                              : ConstantStruct::get(cast<StructType>(type), parts);
  }

  Type *copy(Type *type) {
    if (type->isIntegerTy())
      return IntegerType::get(context, type->getIntegerBitWidth());
    if (type->isPointerTy())
      return PointerType::get(context, type->getPointerAddressSpace());
    if (auto *vector = dyn_cast<FixedVectorType>(type))
      return FixedVectorType::get(copy(vector->getElementType()), vector->getNumElements());
    if (auto *structure = dyn_cast<StructType>(type))
      return StructType::get(context, copy(structure->elements()), structure->isPacked());
    return Type::getPrimitiveType(context, type->getTypeID());
  }

  SmallVector<Type *, 8> copy(ArrayRef<Type *> types) {
    return map_to_vector<8>(types, [&](Type *type) { return copy(type); });
  }

  Metadata *copy(const Metadata *metadata) {
    if (auto *text = dyn_cast<MDString>(metadata))
      return MDString::get(context, text->getString());
    if (auto *constant = dyn_cast<ConstantAsMetadata>(metadata))
      return ConstantAsMetadata::get(copy(constant->getValue()));
    if (Metadata *known = nodes.lookup(metadata))
      return known;
    auto parts = map_to_vector<4>(cast<MDTuple>(metadata)->operands(),
                                  [&](const Metadata *part) { return copy(part); });
    MDTuple *result = MDTuple::get(context, parts);
    return nodes[metadata] = result;
  }

  AttributeList copy(AttributeList list, size_t parameterCount) {
    if (list.isEmpty())
      return {};
    SmallVector<AttributeSet, 8> parameters;
    for (unsigned index = 0; index < parameterCount; ++index)
      parameters.push_back(copy(list.getParamAttrs(index)));
    return AttributeList::get(context, copy(list.getFnAttrs()), copy(list.getRetAttrs()), parameters);
  }

  AttributeSet copy(AttributeSet set) {
    auto [known, isNew] = attributeSets.try_emplace(set);
    if (isNew)
      known->second =
          AttributeSet::get(context, map_to_vector<16>(set, [&](Attribute one) { return copy(one); }));
    return known->second;
  }

  Attribute copy(Attribute attribute) {
    if (attribute.isStringAttribute())
      return Attribute::get(context, attribute.getKindAsString(), attribute.getValueAsString());
    Attribute::AttrKind kind = attribute.getKindAsEnum();
    if (attribute.isConstantRangeAttribute())
      return Attribute::get(context, kind, attribute.getValueAsConstantRange());
    return Attribute::get(context, kind, attribute.isIntAttribute() ? attribute.getValueAsInt() : 0);
  }

  const Module &source;
  Module &target;
  LLVMContext &context = target.getContext();
  SmallDenseMap<const Value *, Value *, 128> values;
  SmallDenseMap<const Metadata *, Metadata *, 16> nodes;
  SmallDenseMap<AttributeSet, AttributeSet, 16> attributeSets;
  SmallVector<StringRef, 64> kindNames;
};

} // namespace

// Whether `function` can be copied, and its module has nothing else but intrinsics.
extern "C" bool wavesmith_can_copy_across(const Function *function) {
  const Module &module = *function->getParent();
  auto isPlainMember = [&](const GlobalValue &global) {
    auto *member = dyn_cast<Function>(&global);
    return member && hasPlainHead(*member) && (member == function || member->isIntrinsic());
  };
  if (function->isDeclaration() || !module.named_metadata_empty() ||
      !all_of(module.global_values(), isPlainMember))
    return false;
  ReversePostOrderTraversal reached(function);
  return range_size(reached) == function->size() &&
         all_of(instructions(function), [](const Instruction &instruction) { return isPlain(instruction); });
}

// Defines `name` as a copy of `function`. Fails if the module has anything else by that name than a
// declaration of the same type.
extern "C" bool wavesmith_copy_across(const Function *function, Module *module, Slice name) {
  Copier copier(*function->getParent(), *module);
  FunctionCallee callee = module->getOrInsertFunction(name.ref(), copier.copy(function->getFunctionType()));
  auto *declared = dyn_cast<Function>(callee.getCallee());
  if (!declared || !declared->isDeclaration() || declared->getFunctionType() != callee.getFunctionType() ||
      declared->getAddressSpace() != function->getAddressSpace())
    return false;
  Function &copy = copier.define(*function);
  declared->replaceAllUsesWith(&copy);
  copy.takeName(declared);
  declared->eraseFromParent();
  return true;
}
