// Usage: slice_tool LIBRARY.bc PREFIX. Writes each symbol's name and then its slice, each after its 32-bit
// length.
#include "../bridge/slicer.h"

#include "llvm/Support/MemoryBuffer.h"

#include <cstdio>

using namespace wavesmith;

int main(int argc, char **argv) {
  auto file = llvm::MemoryBuffer::getFile(argc == 3 ? argv[1] : "");
  Sink complain{nullptr, [](void *, Slice *text) { std::fwrite(text->data, 1, text->size, stderr); }};
  Slicer *slicer =
      file ? wavesmith_open_slicer(slice((*file)->getBuffer()), slice(argv[2]), complain) : nullptr;
  if (!slicer)
    return 1;
  std::vector<std::string> names;
  wavesmith_list_symbols(slicer, {&names, [](void *list, Slice *name) {
                                    static_cast<std::vector<std::string> *>(list)->emplace_back(name->ref());
                                  }});
  Sink write{nullptr, [](void *, Slice *bytes) {
               auto size = static_cast<uint32_t>(bytes->size);
               std::fwrite(&size, sizeof size, 1, stdout);
               std::fwrite(bytes->data, 1, size, stdout);
             }};
  for (const std::string &name : names) {
    write(slice(name));
    if (!wavesmith_cut_slice(slicer, slice(name), write))
      return 1;
  }
  return std::fflush(stdout) != 0;
}
