#pragma once

#include "compilation.h"

#include <optional>
#include <vector>

namespace wavesmith {

// How a compile began, so that the next can be begun in the same way before its source has come.
class Opening {
public:
  // Calls `compilation.begin`, and returns what it did. `opening` is then what it needed, unless that
  // cannot be repeated.
  static bool watch(Compilation &compilation, SliceList cc1, std::optional<Opening> &opening);

  // Begins `compilation` with no source. The precompiled header must be `header`, and stay where it is.
  bool repeat(Compilation &compilation, Slice header);

  // Gives such a compilation its source and its callbacks, if it began as this job's would.
  bool adopt(Compilation &compilation, SliceList cc1, Files files, Reporter report) const;

  bool hasFlags(SliceList cc1) const { return flags == joinFlags(cc1); }

private:
  // What was at a path.
  struct Answer {
    std::string path;
    FileQuery query;
  };

  void answer(FileQuery &query);

  std::string flags;
  std::vector<Answer> answers;
  // Whether a repetition has asked for another path, or had something to report.
  bool hasStrayed = false;
};

} // namespace wavesmith
