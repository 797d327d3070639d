// Makes a program of named cases. It runs the one that its first argument names, and prints "done" if that passes.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

struct Case {
  const char *name;
  void (*body)();
  Case *next;
  static inline Case *first;
  Case(const char *name, void (*body)()) : name(name), body(body), next(first) { first = this; }
};

#define CASE(name) static void name(); static Case case_##name(#name, name); static void name()
#define EXPECT(condition) ((condition) ? (void)0 : (printf("line %d: not %s\n", __LINE__, #condition), exit(1)))
#ifndef OK
#define OK(call) do { int error = (call); if (error) printf("line %d: error %d\n", __LINE__, error), exit(1); } while (0)
#endif

// The program's second.
inline std::string argument;

static void set_up();

int main(int count, char **arguments) {
  if (count > 2) argument = arguments[2];
  for (Case *it = Case::first; it; it = it->next)
    if (count > 1 && !strcmp(it->name, arguments[1]))
      return set_up(), it->body(), puts("done"), 0;
  return 2;
}
