#pragma once

// Defines `function`, which takes an object of LLVM's and gives a reference to one of its private members.
// Only an explicit instantiation may name those. The build fails if the member is gone, or has another type.
#define WAVESMITH_REACH(function, Class, member, ...)                                                        \
  __VA_ARGS__ &function(Class &);                                                                            \
  template <__VA_ARGS__ Class::*pointer> struct function##Definer {                                          \
    friend __VA_ARGS__ &function(Class &object) { return object.*pointer; }                                  \
  };                                                                                                         \
  template struct function##Definer<&Class::member>
