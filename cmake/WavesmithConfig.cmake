# Builds AMD GPU kernels as part of a CMake project. Use it with find_package(Wavesmith), or include this file.
#
#   wavesmith_add_kernels(<name>
#     SOURCES <file>...                linked into one code object
#     ARCH <target>...                 several make an offload bundle
#     [OUTPUT <file>]                  default: <name>.hsaco, or <name>.hipfb for a bundle
#     [INCLUDE_DIRECTORIES <dir>...]
#     [DEFINITIONS <macro>[=<value>]...]
#     [OPTIONS <flag>...]
#     [DEPENDS <file or target>...]    such as a generated header
#     [EXCLUDE_FROM_ALL])
#
# It adds the target <name>, and sets <name>_FILE to the output's full path. The output is built again when a source,
# an included file, an argument or Wavesmith itself changes.

if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "Wavesmith needs CMake 3.20 or later, to follow included files")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.25)

get_filename_component(_wavesmith_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
find_program(WAVESMITH_EXECUTABLE wavesmith HINTS "${_wavesmith_here}/../../../bin" DOC "The wavesmith command")
unset(_wavesmith_here)
if(NOT WAVESMITH_EXECUTABLE)
  set(Wavesmith_FOUND FALSE)
  set(Wavesmith_NOT_FOUND_MESSAGE "The wavesmith command was not found. Put it on PATH, or set WAVESMITH_EXECUTABLE.")
endif()

function(wavesmith_add_kernels name)
  cmake_parse_arguments(PARSE_ARGV 1 arg EXCLUDE_FROM_ALL OUTPUT
    "SOURCES;ARCH;INCLUDE_DIRECTORIES;DEFINITIONS;OPTIONS;DEPENDS")
  if(NOT WAVESMITH_EXECUTABLE)
    message(FATAL_ERROR "The wavesmith command was not found. Put it on PATH, or set WAVESMITH_EXECUTABLE.")
  elseif(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "wavesmith_add_kernels(${name}) does not know the arguments ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_SOURCES OR NOT arg_ARCH)
    message(FATAL_ERROR "wavesmith_add_kernels(${name}) needs SOURCES and ARCH")
  endif()

  list(JOIN arg_ARCH "," targets)
  if(NOT arg_OUTPUT AND targets MATCHES ",")
    set(arg_OUTPUT "${name}.hipfb")
  elseif(NOT arg_OUTPUT)
    set(arg_OUTPUT "${name}.hsaco")
  endif()
  get_filename_component(output "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  get_filename_component(folder "${output}" DIRECTORY)
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/${name}.d")

  set(sources "")
  foreach(source IN LISTS arg_SOURCES)
    get_filename_component(source "${source}" ABSOLUTE)
    list(APPEND sources "${source}")
  endforeach()
  list(TRANSFORM arg_DEFINITIONS PREPEND "-D" OUTPUT_VARIABLE flags)
  foreach(directory IN LISTS arg_INCLUDE_DIRECTORIES)
    if(directory MATCHES "^\\$<")
      list(APPEND flags "$<$<BOOL:${directory}>:-I$<JOIN:${directory},$<SEMICOLON>-I>>")
    else()
      get_filename_component(directory "${directory}" ABSOLUTE)
      list(APPEND flags "-I${directory}")
    endif()
  endforeach()

  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${WAVESMITH_EXECUTABLE}" build ${sources} --arch "${targets}" -o "${output}" -MD -MF "${depfile}"
      ${flags} ${arg_OPTIONS}
    DEPENDS ${sources} "${WAVESMITH_EXECUTABLE}" ${arg_DEPENDS}
    DEPFILE "${depfile}"
    COMMENT "Building the GPU kernels ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  if(arg_EXCLUDE_FROM_ALL)
    add_custom_target(${name} DEPENDS "${output}")
  else()
    add_custom_target(${name} ALL DEPENDS "${output}")
  endif()
  set(${name}_FILE "${output}" PARENT_SCOPE)
endfunction()

cmake_policy(POP)
