// What the actions of Clang's front end share.
#pragma once

#include "bridge.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/FrontendAction.h"

namespace wavesmith {

bool runAction(clang::FrontendAction &action, SliceList cc1, Files files, Reporter report);

// Drops the declarations that were remembered for the last source.
void forgetOpenClBuiltIns();

// Puts our own adjustments of the syntax tree in front of `consumer`.
std::unique_ptr<clang::ASTConsumer> withAdjustments(clang::CompilerInstance &compiler,
                                                    std::unique_ptr<clang::ASTConsumer> consumer);

} // namespace wavesmith
