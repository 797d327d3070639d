// In C++, `c ? a : b` is an lvalue if one operand can be referred to as the other's type. Clang takes that
// conversion to change nothing even if it changes the address space, and then chooses between pointers of
// two types. That IR is invalid.
//
// The conversion gets its true kind only while its address is made. Clang cannot make the value of that kind.
#include "../../bridge/replace.h"

#include "clang/AST/Expr.h"

using namespace clang;

// Clang installs no headers for its code generator. The result is a large class, so its place comes first.
using EmitAddress = void *(void *result, void *generator, CastExpr *);
WAVESMITH_REPLACE(EmitAddress, "_ZN5clang7CodeGen15CodeGenFunction14EmitCastLValueEPKNS_8CastExprE",
                  stockAddressOfCast, addressOfCast);

void *addressOfCast(void *result, void *generator, CastExpr *cast) {
  const Expr &operand = *cast->getSubExpr();
  if (cast->getCastKind() != CK_NoOp || !operand.isGLValue() || operand.getObjectKind() != OK_Ordinary ||
      operand.getType().getAddressSpace() == cast->getType().getAddressSpace())
    return stockAddressOfCast(result, generator, cast);
  cast->setCastKind(CK_AddressSpaceConversion);
  stockAddressOfCast(result, generator, cast);
  cast->setCastKind(CK_NoOp);
  return result;
}
