#pragma once

#include "bridge.h"
#include "clang_diagnostics.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"

namespace wavesmith {

// The flags of `cc1`, which is as for `runAction`, in one string.
std::string joinFlags(SliceList cc1);

// One run of Clang's front end, in two halves. The callbacks may be replaced between them.
class Compilation {
public:
  Compilation(clang::FrontendAction &action, Files files, Reporter report)
      : files(files), report(report), action(action) {}
  Compilation(const Compilation &) = delete;

  // With `Later`, an empty main file stands in for it.
  enum class Source { Now, Later };

  // Sets Clang up and loads any precompiled header.
  bool begin(SliceList cc1, Source source = Source::Now);

  // Parses the source.
  bool finish(SliceList cc1);

  clang::CompilerInstance &compiler() { return *instance; }
  bool hasOurHeader() const;

  Files files;
  Reporter report;

private:
  clang::FrontendAction &action;
  DiagnosticForwarder forwarder{
      {&report, [](void *current, Message *message) { (*static_cast<Reporter *>(current))(*message); }}};
  // It owns the options of the targets. Other flags may come between the two halves.
  std::shared_ptr<clang::CompilerInstance> model;
  std::unique_ptr<clang::CompilerInstance> instance;
  // How many bytes of the source the precompiled header covers.
  unsigned skipped = 0;
};

} // namespace wavesmith
