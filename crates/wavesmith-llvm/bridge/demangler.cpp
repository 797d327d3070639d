// LLVM's demangler, whose wording comgr's clients see.
#include "bridge.h"

#include "llvm/Demangle/Demangle.h"

using namespace wavesmith;

// A name that does not parse comes back as it is.
extern "C" void wavesmith_demangle(Slice name, Sink out) { out(slice(llvm::demangle(name.ref()))); }
