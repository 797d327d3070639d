#include "slicer.h"

#include "bitcode.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace wavesmith {

class Slicer {
public:
  LLVMContext context;
  std::unique_ptr<Module> library;
};

namespace {

// Declares, in the slice, each global that the copied body refers to.
class Declarer final : public ValueMaterializer {
public:
  explicit Declarer(Module &target) : target(target) {}

  Value *materialize(Value *value) override {
    auto *global = dyn_cast<GlobalValue>(value);
    if (!global)
      return nullptr;
    if (GlobalValue *known = target.getNamedValue(global->getName()))
      return known;
    return declare(global->getName(), *global->getAliaseeObject());
  }

  GlobalObject *declare(StringRef name, const GlobalObject &model) {
    auto linkage =
        model.hasExternalWeakLinkage() ? GlobalValue::ExternalWeakLinkage : GlobalValue::ExternalLinkage;
    if (auto *function = dyn_cast<Function>(&model)) {
      Function *copy =
          Function::Create(function->getFunctionType(), linkage, function->getAddressSpace(), name, &target);
      copy->copyAttributesFrom(function);
      copy->setPersonalityFn(nullptr);
      return copy;
    }
    auto &variable = cast<GlobalVariable>(model);
    auto *copy = new GlobalVariable(target, variable.getValueType(), variable.isConstant(), linkage, nullptr,
                                    name, nullptr, variable.getThreadLocalMode(), variable.getAddressSpace());
    copy->copyAttributesFrom(&variable);
    return copy;
  }

private:
  Module &target;
};

bool isSliceable(const GlobalValue &global) {
  return !global.isDeclarationForLinker() && !global.hasAppendingLinkage();
}

} // namespace
} // namespace wavesmith

using namespace wavesmith;

Slicer *wavesmith_open_slicer(Slice bitcode, Slice prefix, Sink error) {
  auto slicer = std::make_unique<Slicer>();
  slicer->context.setDiscardValueNames(true);
  Expected<std::unique_ptr<Module>> library =
      getLazyBitcodeModule(MemoryBufferRef(bitcode.ref(), ""), slicer->context);
  if (!library) {
    error(slice(toString(library.takeError())));
    return nullptr;
  }
  slicer->library = std::move(*library);
  StripDebugInfo(*slicer->library);
  unsigned count = 0;
  for (GlobalValue &global : slicer->library->global_values())
    if (global.hasLocalLinkage()) {
      global.setName(prefix.ref() + "." +
                     (global.hasName() ? global.getName().str() : std::to_string(count++)));
      global.setLinkage(GlobalValue::LinkOnceODRLinkage);
    }
  return slicer.release();
}

void wavesmith_close_slicer(Slicer *slicer) { delete slicer; }

void wavesmith_list_symbols(const Slicer *slicer, Sink name) {
  for (const GlobalValue &global : slicer->library->global_values())
    if (isSliceable(global))
      name(slice(global.getName()));
}

bool wavesmith_cut_slice(Slicer *slicer, Slice name, Sink out) {
  // An alias becomes a copy of what it stands for.
  GlobalObject *original = slicer->library->getNamedValue(name.ref())->getAliaseeObject();
  if (Error failure = original->materialize()) {
    out(slice(toString(std::move(failure))));
    return false;
  }
  Module piece("", slicer->context);
  piece.setTargetTriple(Triple("amdgcn-amd-amdhsa"));
  piece.setDataLayout(slicer->library->getDataLayout());
  Declarer declarer(piece);
  GlobalObject *copy = declarer.declare(name.ref(), *original);
  ValueToValueMapTy values;
  if (auto *function = dyn_cast<Function>(original)) {
    for (auto [from, to] : zip(function->args(), cast<Function>(copy)->args()))
      values[&from] = &to;
    SmallVector<ReturnInst *> returns;
    CloneFunctionInto(cast<Function>(copy), function, values, CloneFunctionChangeType::ClonedModule, returns,
                      "", nullptr, nullptr, &declarer);
  } else {
    const Constant *contents = cast<GlobalVariable>(original)->getInitializer();
    cast<GlobalVariable>(copy)->setInitializer(MapValue(contents, values, RF_None, nullptr, &declarer));
  }
  copy->setLinkage(GlobalValue::LinkOnceODRLinkage);
  copy->setVisibility(GlobalValue::HiddenVisibility);
  writeBitcode(piece, out);
  return true;
}
