// Cuts a bitcode library into one small module per symbol.
#pragma once

#include "bridge.h"

namespace wavesmith {
class Slicer;
}

extern "C" {
// `bitcode` must outlive the slicer. File-local symbols are exported under names that start with `prefix`.
wavesmith::Slicer *wavesmith_open_slicer(wavesmith::Slice bitcode, wavesmith::Slice prefix,
                                         wavesmith::Sink error);
void wavesmith_close_slicer(wavesmith::Slicer *slicer);
void wavesmith_list_symbols(const wavesmith::Slicer *slicer, wavesmith::Sink name);
// Gives `out` a module that defines `name` and declares what it uses, or else the reason why not.
bool wavesmith_cut_slice(wavesmith::Slicer *slicer, wavesmith::Slice name, wavesmith::Sink out);
}
