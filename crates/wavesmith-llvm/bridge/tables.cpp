// Cheaper ways to do what LLVM's hash tables do all the time.
#include "replace.h"

#include "llvm/CodeGen/MachineInstr.h"

#include <cstdlib>

using namespace llvm;

using Allocate = void *(size_t, size_t);
WAVESMITH_REPLACE(Allocate, "_ZN4llvm15allocate_bufferEmm", llvmAllocate, allocatePlainly);

// LLVM always names an alignment, which takes the allocator's slow path even if every block has it.
void *allocatePlainly(size_t size, size_t alignment) {
  void *block = alignment <= alignof(void *) ? std::malloc(size) : nullptr;
  return block ? block : llvmAllocate(size, alignment);
}

using Release = void(void *, size_t, size_t);
WAVESMITH_REPLACE(Release, "_ZN4llvm17deallocate_bufferEPvmm", llvmRelease, releasePlainly);

void releasePlainly(void *block, size_t size, size_t alignment) {
  if (alignment <= alignof(void *))
    std::free(block);
  else
    llvmRelease(block, size, alignment);
}

using Hash = unsigned(const MachineInstr *const &);
WAVESMITH_REPLACE(Hash, "_ZN4llvm27MachineInstrExpressionTrait12getHashValueERKPKNS_12MachineInstrE",
                  llvmHash, hashCheaply);

// For the tables that find repeated instructions. Instructions that differ only in the virtual registers that
// they define must have the same hash.
unsigned hashCheaply(const MachineInstr *const &instruction) {
  uint64_t hash = instruction->getOpcode();
  for (const MachineOperand &operand : instruction->operands()) {
    uint64_t part = 0;
    if (operand.isImm())
      part = operand.getImm();
    else if (!operand.isReg())
      part = hash_value(operand);
    else if (!operand.isDef())
      part = operand.getReg().id() + (uint64_t{operand.getSubReg()} << 32);
    hash = (rotl(hash, 23) ^ part) * 0x9e3779b97f4a7c15;
  }
  return hash >> 32;
}
