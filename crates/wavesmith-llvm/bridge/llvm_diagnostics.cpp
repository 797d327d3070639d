#include "llvm_diagnostics.h"

#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace wavesmith {

Message messageFrom(const SMDiagnostic &diagnostic) {
  static constexpr Severity Severities[] = {Severity::Error, Severity::Warning, Severity::Remark,
                                            Severity::Note};
  Message message;
  message.severity = Severities[diagnostic.getKind()];
  message.text = slice(diagnostic.getMessage());
  message.file = slice(diagnostic.getFilename());
  message.line = std::max(diagnostic.getLineNo(), 0);
  message.column = diagnostic.getColumnNo() + 1;
  message.sourceLine = slice(diagnostic.getLineContents());
  return message;
}

namespace {

// The patterns of -Rpass, -Rpass-missed and -Rpass-analysis. Empty means off.
struct RemarkFilter {
  Slice passed, missed, analysis;
};

class Pattern {
public:
  explicit Pattern(Slice text) {
    if (text.size != 0)
      regex.emplace(text.ref());
  }

  bool isSet() const { return regex.has_value(); }
  bool matches(StringRef pass) const { return regex && regex->match(pass); }

private:
  std::optional<Regex> regex;
};

class Forwarder final : public DiagnosticHandler {
public:
  Forwarder(Reporter report, RemarkFilter filter)
      : report(report), passed(filter.passed), missed(filter.missed), analysis(filter.analysis) {}

  bool isPassedOptRemarkEnabled(StringRef pass) const override { return passed.matches(pass); }
  bool isMissedOptRemarkEnabled(StringRef pass) const override { return missed.matches(pass); }
  bool isAnalysisRemarkEnabled(StringRef pass) const override { return analysis.matches(pass); }
  bool isAnyRemarkEnabled() const override { return passed.isSet() || missed.isSet() || analysis.isSet(); }

  bool handleDiagnostics(const DiagnosticInfo &info) override {
    static constexpr Severity Severities[] = {Severity::Error, Severity::Warning, Severity::Remark,
                                              Severity::Note};
    Message message;
    message.severity = Severities[info.getSeverity()];
    std::string text, flag;
    auto locate = [&](const DiagnosticInfoWithLocationBase &located) {
      message.function = slice(located.getFunction().getName());
      if (!located.isLocationAvailable())
        return;
      StringRef file;
      located.getLocation(file, message.line, message.column);
      message.file = slice(file);
    };

    if (auto *remark = dyn_cast<DiagnosticInfoOptimizationBase>(&info)) {
      if (!remark->isEnabled() || remark->isVerbose())
        return true;
      locate(*remark);
      text = remark->getMsg();
      StringRef kind = remark->isPassed()   ? "-Rpass="
                       : remark->isMissed() ? "-Rpass-missed="
                                            : "-Rpass-analysis=";
      flag =
          info.getKind() == DK_OptimizationFailure ? "-Wpass-failed" : (kind + remark->getPassName()).str();
    } else if (auto *assembler = dyn_cast<DiagnosticInfoSrcMgr>(&info)) {
      message = messageFrom(assembler->getSMDiag());
      message.cookie = assembler->getLocCookie();
      text = message.text.ref();
    } else if (auto *statement = dyn_cast<DiagnosticInfoInlineAsm>(&info)) {
      message.cookie = statement->getLocCookie();
      text = statement->getMsgStr().str();
    } else if (auto *unsupported = dyn_cast<DiagnosticInfoUnsupported>(&info)) {
      locate(*unsupported);
      text = unsupported->getMessage().str();
    } else if (auto *resource = dyn_cast<DiagnosticInfoResourceLimit>(&info)) {
      locate(*resource);
      message.resource = slice(resource->getResourceName());
      message.needed = resource->getResourceSize();
      message.limit = resource->getResourceLimit();
    } else {
      if (auto *call = dyn_cast<DiagnosticInfoDontCall>(&info))
        message.cookie = call->getLocCookie();
      raw_string_ostream stream(text);
      DiagnosticPrinterRawOStream printer(stream);
      info.print(printer);
    }
    message.text = slice(text);
    message.flag = slice(flag);
    report(message);
    return true;
  }

private:
  Reporter report;
  Pattern passed, missed, analysis;
};

} // namespace

// `report` must stay valid for as long as the context is used.
extern "C" void wavesmith_forward_diagnostics(LLVMContext *context, Reporter report, RemarkFilter filter) {
  context->setDiagnosticHandler(std::make_unique<Forwarder>(report, filter));
}

} // namespace wavesmith
