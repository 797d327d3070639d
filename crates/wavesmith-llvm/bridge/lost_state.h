// A precompiled header loses two things that the full headers always have. Where a compile would need one, it
// gets an error of ours, upon which Rust compiles from text.
//
// - The mistakes that HIP reports only if their function is emitted.
// - What `#pragma diagnostic push` has saved.
#pragma once

#include "clang/Frontend/CompilerInstance.h"

namespace wavesmith {

// Comes before a precompiled header is written.
void markDeferredDiagnostics(clang::Sema &sema);

// Comes after one has been opened.
void watchForLostState(clang::CompilerInstance &compiler);

} // namespace wavesmith
