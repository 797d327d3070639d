// Stands in front of a real HIP runtime for gfx1100, and spoils the fast back end's code for some kernels.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static const char *spoiled = "";
static unsigned launches, copies;

static const Elf64_Shdr *section(const char *image, const char *name) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
  for (int i = 0; i < header->e_shnum; i++)
    if (!strcmp(image + sections[header->e_shstrndx].sh_offset + sections[i].sh_name, name))
      return &sections[i];
  return NULL;
}

int hipModuleLoadData(void **module, char *image) {
  // This section starts with the kernel's name.
  const Elf64_Shdr *notes = section(image, ".wavesmith.backend");
  spoiled = notes ? strdup(image + notes->sh_offset) : "";
  launches = 0;
  const unsigned s_endpgm = 0xbfb00000;
  char *first_instruction = image + section(image, ".text")->sh_offset;
  if (!strcmp(spoiled, "narrow_integers"))
    memcpy(first_instruction, &s_endpgm, 4);
  return REAL(hipModuleLoadData)(module, image);
}

int hipModuleLaunchKernel(void *function, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height,
                          unsigned depth, unsigned lds, void *stream, void **arguments, void **extra) {
  static void *null;
  copies = y;
  if (!strcmp(spoiled, "wide_integers"))
    arguments[1] = &null;
  if (!strcmp(spoiled, "division"))
    abort();
  while (!strcmp(spoiled, "bits"))
    pause();
  // Only the last copy of the second launch goes wrong.
  if (!strcmp(spoiled, "halves") && ++launches == 2)
    y--;
  return REAL(hipModuleLaunchKernel)(function, x, y, z, width, height, depth, lds, stream, arguments, extra);
}

#ifdef QUICK_GPU
int hipEventElapsedTime(float *milliseconds, void *start, void *stop) {
  *milliseconds = 0.125f * copies;
  return 0;
}
#endif

#ifdef NO_GPU
int hipInit(unsigned flags) { return 100; }
#endif
