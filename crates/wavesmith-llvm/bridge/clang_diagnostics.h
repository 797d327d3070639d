// Turns Clang's diagnostics into messages.
#pragma once

#include "bridge.h"

#include "clang/Basic/Diagnostic.h"

namespace wavesmith {

// A message that has only the file, line, column and source line of `location`.
Message messageAt(const clang::SourceManager &sources, clang::SourceLocation location);

class DiagnosticForwarder final : public clang::DiagnosticConsumer {
public:
  explicit DiagnosticForwarder(Reporter report) : report(report) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &info) override;

private:
  void reportOrigins(const clang::SourceManager &sources, clang::SourceLocation location);

  Reporter report;
};

} // namespace wavesmith
