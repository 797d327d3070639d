// Compiles and links through AMD's libhiprtc, which loads whichever comgr the process has.
//
//   hiprtc compile OUTPUT SOURCE [OPTION | name=EXPRESSION | header=FILE]...   prints each lowered name
//   hiprtc link OUTPUT INPUT...                                                takes .bc, .bundle and .a
//   files
#include "files.h"

// hiprtc's package has no header.
typedef void *Program, *Link;
int hiprtcCreateProgram(Program *, const char *, const char *, int, const char **, const char **);
int hiprtcAddNameExpression(Program, const char *);
int hiprtcCompileProgram(Program, int, const char **);
int hiprtcGetLoweredName(Program, const char *, const char **);
int hiprtcGetProgramLogSize(Program, size_t *), hiprtcGetProgramLog(Program, char *);
int hiprtcGetCodeSize(Program, size_t *), hiprtcGetCode(Program, char *);
int hiprtcGetBitcodeSize(Program, size_t *), hiprtcGetBitcode(Program, char *);
int hiprtcDestroyProgram(Program *);
int hiprtcLinkCreate(unsigned, int *, void **, Link *);
int hiprtcLinkAddData(Link, int, void *, size_t, const char *, unsigned, int *, void **);
int hiprtcLinkComplete(Link, void **, size_t *);
int hiprtcLinkDestroy(Link);
enum { INPUT_BITCODE = 100, INPUT_BUNDLE = 101, INPUT_ARCHIVE = 102 };

enum { MOST = 64 };

static int compile(const char *output, const char *path, int count, char **words) {
  const char *options[MOST], *names[MOST], *headers[MOST], *header_names[MOST];
  int option_count = 0, name_count = 0, header_count = 0, relocatable = 0;
  size_t size;
  for (int i = 0; i < count && i < MOST; i++) {
    if (!strncmp(words[i], "name=", 5)) {
      names[name_count++] = words[i] + 5;
    } else if (!strncmp(words[i], "header=", 7)) {
      header_names[header_count] = words[i] + 7;
      headers[header_count++] = read_file(words[i] + 7, &size);
    } else {
      options[option_count++] = words[i];
      relocatable |= !strcmp(words[i], "-fgpu-rdc");
    }
  }
  Program program;
  OK(hiprtcCreateProgram(&program, read_file(path, &size), path, header_count, headers, header_names));
  for (int i = 0; i < name_count; i++)
    OK(hiprtcAddNameExpression(program, names[i]));
  int failed = hiprtcCompileProgram(program, option_count, options);
  OK(hiprtcGetProgramLogSize(program, &size));
  char *log = calloc(size + 1, 1);
  OK(hiprtcGetProgramLog(program, log));
  fputs(log, stderr);
  if (failed)
    return 1;
  for (int i = 0; i < name_count; i++) {
    const char *lowered;
    OK(hiprtcGetLoweredName(program, names[i], &lowered));
    puts(lowered);
  }
  OK((relocatable ? hiprtcGetBitcodeSize : hiprtcGetCodeSize)(program, &size));
  char *code = malloc(size);
  OK((relocatable ? hiprtcGetBitcode : hiprtcGetCode)(program, code));
  write_file(output, code, size);
  return hiprtcDestroyProgram(&program);
}

static int link_all(const char *output, int count, char **paths) {
  Link link;
  size_t size;
  OK(hiprtcLinkCreate(0, NULL, NULL, &link));
  for (int i = 0; i < count; i++) {
    const char *suffix = strrchr(paths[i], '.');
    int kind = !strcmp(suffix, ".bc") ? INPUT_BITCODE : !strcmp(suffix, ".a") ? INPUT_ARCHIVE : INPUT_BUNDLE;
    char *bytes = read_file(paths[i], &size);
    OK(hiprtcLinkAddData(link, kind, bytes, size, paths[i], 0, NULL, NULL));
  }
  void *code;
  OK(hiprtcLinkComplete(link, &code, &size));
  write_file(output, code, size);
  return hiprtcLinkDestroy(link);
}

int main(int count, char **words) {
  CHECK(count >= 4);
  if (!strcmp(words[1], "link"))
    return link_all(words[2], count - 3, words + 3);
  return compile(words[2], words[3], count - 4, words + 4);
}
