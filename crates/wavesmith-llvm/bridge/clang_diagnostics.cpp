#include "clang_diagnostics.h"

#include "clang/AST/DeclarationName.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace wavesmith {
namespace {

// Deep chains of macros and includes would bury the message itself.
constexpr int MostOrigins = 3;

Severity severityOf(DiagnosticsEngine::Level level) {
  switch (level) {
  case DiagnosticsEngine::Remark:
    return Severity::Remark;
  case DiagnosticsEngine::Warning:
    return Severity::Warning;
  case DiagnosticsEngine::Error:
  case DiagnosticsEngine::Fatal:
    return Severity::Error;
  default:
    return Severity::Note;
  }
}

// The name, if `info` is about one that is used without a declaration.
std::string undeclaredName(const Diagnostic &info) {
  if (info.getID() != diag::err_undeclared_var_use && info.getID() != diag::err_undeclared_var_use_suggest)
    return {};
  switch (info.getArgKind(0)) {
  case DiagnosticsEngine::ak_declarationname:
    return DeclarationName::getFromOpaqueInteger(info.getRawArg(0)).getAsString();
  case DiagnosticsEngine::ak_identifierinfo:
    return info.getArgIdentifier(0)->getName().str();
  default:
    return {};
  }
}

} // namespace

Message messageAt(const SourceManager &sources, SourceLocation location) {
  Message message;
  location = sources.getFileLoc(location);
  PresumedLoc presumed = sources.getPresumedLoc(location);
  if (presumed.isInvalid())
    return message;
  message.file = slice(presumed.getFilename());
  message.line = presumed.getLine();
  message.column = presumed.getColumn();
  auto [file, offset] = sources.getDecomposedLoc(location);
  if (std::optional<StringRef> text = sources.getBufferDataOrNone(file); text && offset + 1 >= message.column)
    message.sourceLine = slice(text->substr(offset + 1 - message.column).split('\n').first);
  return message;
}

void DiagnosticForwarder::HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &info) {
  DiagnosticConsumer::HandleDiagnostic(level, info);
  bool located = info.hasSourceManager() && info.getLocation().isValid();
  Message message = located ? messageAt(info.getSourceManager(), info.getLocation()) : Message{};
  SmallString<256> text;
  info.FormatDiagnostic(text);
  // Marks where a terminal would highlight the difference between two template types.
  llvm::erase(text, ToggleHighlight);
  std::string flag = info.getDiags()->getDiagnosticIDs()->getWarningOptionForDiag(info.getID()).str();
  if (!flag.empty())
    flag.insert(0, level == DiagnosticsEngine::Remark ? "-R" : "-W");
  message.severity = severityOf(level);
  message.text = slice(text);
  message.flag = slice(flag);
  std::string undeclared = undeclaredName(info);
  message.undeclaredName = slice(undeclared);
  report(message);
  if (located && message.severity != Severity::Note)
    reportOrigins(info.getSourceManager(), info.getLocation());
}

void DiagnosticForwarder::reportOrigins(const SourceManager &sources, SourceLocation location) {
  auto note = [&](SourceLocation at, const std::string &text, bool quote) {
    Message message = messageAt(sources, at);
    if (message.file.size == 0 || sources.isWrittenInBuiltinFile(at) || sources.isWrittenInScratchSpace(at))
      return;
    message.severity = Severity::Note;
    message.text = slice(text);
    if (!quote)
      message.sourceLine = {};
    report(message);
  };
  SourceLocation macro = location;
  for (int depth = 0; macro.isMacroID() && depth < MostOrigins; ++depth) {
    StringRef name = Lexer::getImmediateMacroNameForDiagnostics(macro, sources, LangOptions());
    if (!name.empty() && !sources.isMacroArgExpansion(macro))
      note(sources.getSpellingLoc(macro), ("expanded from macro '" + name + "'").str(), true);
    macro = sources.getImmediateMacroCallerLoc(macro);
  }
  SourceLocation include = sources.getFileLoc(location);
  for (int depth = 0; depth < MostOrigins; ++depth) {
    include = sources.getIncludeLoc(sources.getFileID(include));
    // No include ends there, but Clang says so of a precompiled header.
    if (include.isInvalid() || include == sources.getLocForStartOfFile(sources.getMainFileID()))
      break;
    note(include, "included from here", false);
  }
}

} // namespace wavesmith
