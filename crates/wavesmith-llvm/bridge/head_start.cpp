// Setting Clang up and loading the precompiled header is a tenth of a small kernel's compile, and needs no
// source. So a worker that has had the same flags twice does it once more while it is idle.
#include "head_start.h"

#include "private_member.h"

#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace wavesmith {
namespace {

WAVESMITH_REACH(localEntries, SourceManager, LocalSLocEntryTable, SmallVector<SrcMgr::SLocEntry, 0>);
WAVESMITH_REACH(localOffsets, SourceManager, LocalLocOffsetTable, SmallVector<SourceLocation::UIntTy>);
WAVESMITH_REACH(nextOffset, SourceManager, NextLocalOffset, SourceLocation::UIntTy);

bool isMainFileLast(const SourceManager &sources) {
  return &sources.getSLocEntry(sources.getMainFileID()) ==
         &sources.getLocalSLocEntry(sources.local_sloc_entry_size() - 1);
}

// The next file gets its number and its first location, to which the precompiled header may already refer.
void removeMainFile(SourceManager &sources) {
  nextOffset(sources) = localEntries(sources).pop_back_val().getOffset();
  localOffsets(sources).pop_back();
}

} // namespace

bool Opening::watch(Compilation &compilation, SliceList cc1, std::optional<Opening> &opening) {
  struct Watcher {
    Files files;
    std::vector<Answer> answers{};
  } watcher{compilation.files};
  compilation.files = {&watcher, [](void *state, FileQuery *query) {
                         auto &watcher = *static_cast<Watcher *>(state);
                         watcher.files(*query);
                         watcher.answers.push_back({query->path.ref().str(), *query});
                       }};
  bool hasBegun = compilation.begin(cc1);
  compilation.files = watcher.files;
  opening.reset();
  // Debug information starts with the source's checksum.
  if (!hasBegun || !compilation.hasOurHeader() ||
      compilation.compiler().getCodeGenOpts().getDebugInfo() != llvm::codegenoptions::NoDebugInfo)
    return hasBegun;
  StringRef source = compilation.compiler().getFrontendOpts().Inputs.back().getFile();
  llvm::erase_if(watcher.answers, [&](const Answer &answer) { return answer.path == source; });
  opening.emplace();
  opening->flags = joinFlags(cc1);
  opening->answers = std::move(watcher.answers);
  return true;
}

void Opening::answer(FileQuery &query) {
  auto known = llvm::find_if(answers, [&](const Answer &answer) {
    return answer.path == query.path.ref() && answer.query.asSource == query.asSource;
  });
  hasStrayed |= known == answers.end();
  if (known == answers.end())
    return;
  query.kind = known->query.kind;
  query.identity = known->query.identity;
  query.contents = known->query.contents;
}

bool Opening::repeat(Compilation &compilation, Slice header) {
  // Any other file has gone with its job.
  auto isGone = [&](const Answer &answer) {
    const FileQuery &query = answer.query;
    return query.kind == FileKind::File &&
           (query.contents.data != header.data || query.contents.size != header.size);
  };
  if (hasStrayed || llvm::any_of(answers, isGone))
    return false;
  compilation.files = {
      this, [](void *opening, FileQuery *query) { static_cast<Opening *>(opening)->answer(*query); }};
  compilation.report = {this,
                        [](void *opening, Message *) { static_cast<Opening *>(opening)->hasStrayed = true; }};
  std::vector<Slice> cc1{Slice{}};
  for (StringRef flag : llvm::split(StringRef(flags).drop_back(), '\0'))
    cc1.push_back(slice(flag));
  return compilation.begin({cc1.data(), cc1.size()}, Compilation::Source::Later) && !hasStrayed &&
         isMainFileLast(compilation.compiler().getSourceManager());
}

bool Opening::adopt(Compilation &compilation, SliceList cc1, Files files, Reporter report) const {
  auto stillHolds = [&](const Answer &answer) {
    FileQuery query;
    query.path = slice(answer.path);
    query.asSource = answer.query.asSource;
    files(query);
    return query.kind == answer.query.kind && query.identity == answer.query.identity &&
           query.contents.data == answer.query.contents.data &&
           query.contents.size == answer.query.contents.size;
  };
  if (!hasFlags(cc1) || !llvm::all_of(answers, stillHolds))
    return false;
  compilation.files = files;
  compilation.report = report;
  CompilerInstance &compiler = compilation.compiler();
  removeMainFile(compiler.getSourceManager());
  return compiler.InitializeSourceManager(compiler.getFrontendOpts().Inputs.back());
}

} // namespace wavesmith
