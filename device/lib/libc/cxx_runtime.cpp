// What C++ code expects of its run-time library: new and delete, and the hooks through which
// libc++, libstdc++ and the compiler report a failure.
#include "../../include/assert.h"
#include "../../include/stdio.h"

#include <stdarg.h>
#include <stdint.h>

extern "C" void *malloc(size_t);
extern "C" void free(void *);
extern "C" int strcmp(const char *, const char *);
extern "C" size_t strlen(const char *);

[[noreturn]] static void fail(const char *message) { __assert_fail(message, "", 0, ""); }

[[noreturn]] static void fail_with(const char *format, va_list arguments) {
  // libc++ ends some of its messages with a newline, and passes those of its assertions as "%s".
  va_list copy;
  va_copy(copy, arguments);
  const char *text = strcmp(format, "%s") == 0 ? va_arg(copy, const char *) : format;
  va_end(copy);
  size_t length = strlen(text);
  vfprintf(stderr, format, arguments);
  if (length == 0 || text[length - 1] != '\n')
    fail("");
  __builtin_trap();
}

extern "C" void __cxa_pure_virtual() { fail("a pure virtual function was called"); }
extern "C" void __cxa_deleted_virtual() { fail("a deleted virtual function was called"); }

namespace std {
enum class align_val_t : size_t {};
struct nothrow_t {};
extern const nothrow_t nothrow = {};

void terminate() noexcept { fail("std::terminate was called"); }

void __glibcxx_assert_fail(const char *file, int line, const char *function, const char *condition) noexcept {
  __assert_fail(condition, file, line, function);
}

void __throw_bad_alloc() { fail("std::bad_alloc: the device's heap is exhausted"); }
void __throw_bad_array_new_length() { fail("std::bad_array_new_length"); }
void __throw_bad_function_call() { fail("std::bad_function_call"); }
void __throw_length_error(const char *message) { fail(message); }
void __throw_logic_error(const char *message) { fail(message); }
void __throw_out_of_range(const char *message) { fail(message); }

void __throw_out_of_range_fmt(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fail_with(format, arguments);
}

inline namespace __1 {
void __libcpp_verbose_abort(const char *format, ...) noexcept {
  va_list arguments;
  va_start(arguments, format);
  fail_with(format, arguments);
}

// Behind std::hash of strings and of wide numbers. FNV-1a.
size_t __hash_memory(const void *bytes, size_t size) noexcept {
  size_t hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ static_cast<const unsigned char *>(bytes)[i]) * 0x100000001b3;
  return hash;
}
} // namespace __1
} // namespace std

static void *allocate(size_t size) { return malloc(size ? size : 1); }
static void release(void *block) { free(block); }

// The word before an over-aligned object holds the address of its block.
static void *allocate(size_t size, std::align_val_t alignment) {
  size_t mask = size_t(alignment) - 1, padded;
  void *block = __builtin_add_overflow(size, mask + sizeof(void *), &padded) ? nullptr : malloc(padded);
  if (!block)
    return nullptr;
  auto object = reinterpret_cast<void **>((uintptr_t(block) + sizeof(void *) + mask) & ~mask);
  object[-1] = block;
  return object;
}

static void release(void *object, std::align_val_t) { free(object ? static_cast<void **>(object)[-1] : nullptr); }

static void *required(void *block) {
  if (!block)
    std::__throw_bad_alloc();
  return block;
}

#define ALIGNMENT(...) __VA_OPT__(, std::align_val_t __VA_ARGS__)
#define PASS(...) __VA_OPT__(, __VA_ARGS__)
#define OPERATORS(create, destroy, name)                                                             \
  void *operator create(size_t size ALIGNMENT(name)) { return required(allocate(size PASS(name))); } \
  void *operator create(size_t size ALIGNMENT(name), const std::nothrow_t &) noexcept {              \
    return allocate(size PASS(name));                                                                \
  }                                                                                                  \
  void operator destroy(void *block ALIGNMENT(name)) noexcept { release(block PASS(name)); }         \
  void operator destroy(void *block, size_t ALIGNMENT(name)) noexcept { release(block PASS(name)); } \
  void operator destroy(void *block ALIGNMENT(name), const std::nothrow_t &) noexcept { release(block PASS(name)); }

OPERATORS(new, delete, )
OPERATORS(new[], delete[], )
OPERATORS(new, delete, alignment)
OPERATORS(new[], delete[], alignment)
