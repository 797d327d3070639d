#pragma once

#include "bridge.h"

#include "llvm/Bitcode/BitcodeWriter.h"

namespace wavesmith {

// Leaves out the symbol table, which is slow to build and which linkers rebuild when it is missing.
inline void writeBitcode(const llvm::Module &module, Sink out) {
  llvm::SmallVector<char, 0> buffer;
  llvm::BitcodeWriter writer(buffer);
  writer.writeModule(module);
  writer.writeStrtab();
  out(Slice{buffer.data(), buffer.size()});
}

} // namespace wavesmith
