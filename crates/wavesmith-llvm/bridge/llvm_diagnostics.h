// Turns LLVM's diagnostics into messages.
#pragma once

#include "bridge.h"

namespace llvm {
class SMDiagnostic;
}

namespace wavesmith {

// Borrows from `diagnostic`.
Message messageFrom(const llvm::SMDiagnostic &diagnostic);

} // namespace wavesmith
