#pragma once

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"

#include <memory>

namespace wavesmith {

// Keeps hiprtc's header from leaving work for the end of every compile.
std::unique_ptr<clang::ASTConsumer> makeHiprtcHeaderFinisher(clang::CompilerInstance &compiler);

} // namespace wavesmith
