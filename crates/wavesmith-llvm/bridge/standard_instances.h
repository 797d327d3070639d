#pragma once

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"

#include <memory>

namespace wavesmith {

// Keeps the C++ library's headers from leaving work for the end of every compile of HIP's device side.
std::unique_ptr<clang::ASTConsumer> makeStandardInstanceFilter(clang::CompilerInstance &compiler);

} // namespace wavesmith
