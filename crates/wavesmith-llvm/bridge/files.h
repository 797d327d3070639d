// A file system in which Rust decides what exists.
#pragma once

#include "bridge.h"

#include "llvm/Support/VirtualFileSystem.h"

namespace wavesmith {

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> makeFileSystem(Files files);

} // namespace wavesmith
