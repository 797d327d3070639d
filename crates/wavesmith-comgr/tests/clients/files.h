// Checks and files, for the C clients.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(!!(condition), __FILE__, __LINE__, #condition)
#define OK(call) check((call) == 0, __FILE__, __LINE__, #call)

static inline void check(int holds, const char *file, int line, const char *text) {
  if (!holds) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
    exit(2);
  }
}

// The contents, with a NUL after them.
static inline char *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  check(file && !fseek(file, 0, SEEK_END), __FILE__, __LINE__, path);
  *size = (size_t)ftell(file);
  rewind(file);
  char *bytes = calloc(*size + 1, 1);
  CHECK(fread(bytes, 1, *size, file) == *size && !fclose(file));
  return bytes;
}

static inline void write_file(const char *path, const void *bytes, size_t size) {
  FILE *file = fopen(path, "wb");
  CHECK(file && fwrite(bytes, 1, size, file) == size && !fclose(file));
}
