/* The comgr C interface, as Wavesmith implements it.
 *
 * This file describes libamd_comgr.so.3. For libamd_comgr.so.2, which numbers languages and actions
 * differently, define AMD_COMGR_INTERFACE_VERSION_MAJOR as 2. The CMake and pkg-config files do that for you.
 *
 * Rules for every function:
 * - A null, stale or made-up handle, or a null pointer where a result goes, gives INVALID_ARGUMENT.
 * - Getters with `size_t *size` and a buffer take two calls. With a null buffer they store the size needed,
 *   which for a string counts the NUL. With a buffer they copy at most `*size` bytes, and leave `*size`
 * alone.
 * - Strings and arrays that you pass in are copied.
 * - Any thread may call at any time, a callback and the child of a fork included.
 */
#ifndef AMD_COMGR_H_
#define AMD_COMGR_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef AMD_COMGR_INTERFACE_VERSION_MAJOR
#define AMD_COMGR_INTERFACE_VERSION_MAJOR 3
#endif
#if AMD_COMGR_INTERFACE_VERSION_MAJOR == 2
#define AMD_COMGR_INTERFACE_VERSION_MINOR 8
#elif AMD_COMGR_INTERFACE_VERSION_MAJOR == 3
#define AMD_COMGR_INTERFACE_VERSION_MINOR 6
#else
#error "AMD_COMGR_INTERFACE_VERSION_MAJOR must be 2 or 3"
#endif

/* Clients put these in declarations of their own. */
#ifndef AMD_COMGR_CALL
#define AMD_COMGR_CALL
#endif
#ifndef AMD_COMGR_API
#define AMD_COMGR_API
#endif

#include "amd_comgr_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The library ---- */

void amd_comgr_get_version(size_t *major, size_t *minor);
/* The text lasts for ever. */
amd_comgr_status_t amd_comgr_status_string(amd_comgr_status_t status, const char **text);

/* ---- GPUs. An ISA name looks like amdgcn-amd-amdhsa--gfx90a:xnack+ ---- */

amd_comgr_status_t amd_comgr_get_isa_count(size_t *count);
/* The text lasts for ever. */
amd_comgr_status_t amd_comgr_get_isa_name(size_t index, const char **isa_name);
/* A map of the GPU's limits and features, which you destroy. */
amd_comgr_status_t amd_comgr_get_isa_metadata(const char *isa_name, amd_comgr_metadata_node_t *metadata);

/* ---- Data objects. One lives while you hold a reference to it or a set contains it ---- */

/* You get one reference. */
amd_comgr_status_t amd_comgr_create_data(amd_comgr_data_kind_t kind, amd_comgr_data_t *data);
amd_comgr_status_t amd_comgr_release_data(amd_comgr_data_t data);
amd_comgr_status_t amd_comgr_get_data_kind(amd_comgr_data_t data, amd_comgr_data_kind_t *kind);
/* `size` must not be 0. */
amd_comgr_status_t amd_comgr_set_data(amd_comgr_data_t data, size_t size, const char *bytes);
/* The slice stops at the end of the file. You may close the descriptor, but a large slice is mapped, so leave
 * the file as it is while the object lives. */
amd_comgr_status_t amd_comgr_set_data_from_file_slice(amd_comgr_data_t data, int file, uint64_t offset,
                                                      uint64_t size);
/* No NUL is added. Contents that were never set give INVALID_ARGUMENT. */
amd_comgr_status_t amd_comgr_get_data(amd_comgr_data_t data, size_t *size, char *bytes);
/* A name is what #include finds and what logs show. It is never opened as a path. */
amd_comgr_status_t amd_comgr_set_data_name(amd_comgr_data_t data, const char *name);
amd_comgr_status_t amd_comgr_get_data_name(amd_comgr_data_t data, size_t *size, char *name);
/* For a RELOCATABLE or an EXECUTABLE. Unlike other getters, it always stores the size needed. */
amd_comgr_status_t amd_comgr_get_data_isa_name(amd_comgr_data_t data, size_t *size, char *isa_name);

/* ---- Data sets, which keep objects in the order in which they were added ---- */

amd_comgr_status_t amd_comgr_create_data_set(amd_comgr_data_set_t *set);
amd_comgr_status_t amd_comgr_destroy_data_set(amd_comgr_data_set_t set);
/* The object must have been named. Adding it again changes nothing. */
amd_comgr_status_t amd_comgr_data_set_add(amd_comgr_data_set_t set, amd_comgr_data_t data);
/* Takes out every object of this kind. */
amd_comgr_status_t amd_comgr_data_set_remove(amd_comgr_data_set_t set, amd_comgr_data_kind_t kind);
amd_comgr_status_t amd_comgr_action_data_count(amd_comgr_data_set_t set, amd_comgr_data_kind_t kind,
                                               size_t *count);
/* `index` counts the objects of this kind. You get one reference. */
amd_comgr_status_t amd_comgr_action_data_get_data(amd_comgr_data_set_t set, amd_comgr_data_kind_t kind,
                                                  size_t index, amd_comgr_data_t *data);

/* ---- Actions ---- */

amd_comgr_status_t amd_comgr_create_action_info(amd_comgr_action_info_t *info);
amd_comgr_status_t amd_comgr_destroy_action_info(amd_comgr_action_info_t info);
/* A null or empty name clears it. */
amd_comgr_status_t amd_comgr_action_info_set_isa_name(amd_comgr_action_info_t info, const char *isa_name);
amd_comgr_status_t amd_comgr_action_info_get_isa_name(amd_comgr_action_info_t info, size_t *size,
                                                      char *isa_name);
amd_comgr_status_t amd_comgr_action_info_set_language(amd_comgr_action_info_t info,
                                                      amd_comgr_language_t language);
amd_comgr_status_t amd_comgr_action_info_get_language(amd_comgr_action_info_t info,
                                                      amd_comgr_language_t *language);
/* Clang's flags, one command-line word to an item. */
amd_comgr_status_t amd_comgr_action_info_set_option_list(amd_comgr_action_info_t info, const char *options[],
                                                         size_t count);
amd_comgr_status_t amd_comgr_action_info_get_option_list_count(amd_comgr_action_info_t info, size_t *count);
amd_comgr_status_t amd_comgr_action_info_get_option_list_item(amd_comgr_action_info_t info, size_t index,
                                                              size_t *size, char *option);
/* A folder in which includes are looked for. */
amd_comgr_status_t amd_comgr_action_info_set_working_directory_path(amd_comgr_action_info_t info,
                                                                    const char *path);
amd_comgr_status_t amd_comgr_action_info_get_working_directory_path(amd_comgr_action_info_t info,
                                                                    size_t *size, char *path);
/* With logging on, each action adds one LOG object of UTF-8 text, which is never empty after a failure. */
amd_comgr_status_t amd_comgr_action_info_set_logging(amd_comgr_action_info_t info, bool logging);
amd_comgr_status_t amd_comgr_action_info_get_logging(amd_comgr_action_info_t info, bool *logging);
/* The entries that UNBUNDLE takes out, such as hipv4-amdgcn-amd-amdhsa--gfx1100. */
amd_comgr_status_t amd_comgr_action_info_set_bundle_entry_ids(amd_comgr_action_info_t info, const char *ids[],
                                                              size_t count);
amd_comgr_status_t amd_comgr_action_info_get_bundle_entry_id_count(amd_comgr_action_info_t info,
                                                                   size_t *count);
amd_comgr_status_t amd_comgr_action_info_get_bundle_entry_id(amd_comgr_action_info_t info, size_t index,
                                                             size_t *size, char *id);
/* Adds the outputs to what `result` already holds. It stops at the first input that fails. */
amd_comgr_status_t amd_comgr_do_action(amd_comgr_action_kind_t kind, amd_comgr_action_info_t info,
                                       amd_comgr_data_set_t input, amd_comgr_data_set_t result);

/* ---- Metadata. Destroy each node that you are given; it outlives its parent and the data object ---- */

amd_comgr_status_t amd_comgr_get_data_metadata(amd_comgr_data_t data, amd_comgr_metadata_node_t *metadata);
amd_comgr_status_t amd_comgr_destroy_metadata(amd_comgr_metadata_node_t metadata);
amd_comgr_status_t amd_comgr_get_metadata_kind(amd_comgr_metadata_node_t metadata,
                                               amd_comgr_metadata_kind_t *kind);
/* Numbers are in decimal, and truth values are 1 and 0. */
amd_comgr_status_t amd_comgr_get_metadata_string(amd_comgr_metadata_node_t metadata, size_t *size,
                                                 char *string);
amd_comgr_status_t amd_comgr_get_metadata_map_size(amd_comgr_metadata_node_t metadata, size_t *size);
/* Visits every entry in the order of the keys, whatever the callback returns. Its nodes last for one call. */
amd_comgr_status_t amd_comgr_iterate_map_metadata(
    amd_comgr_metadata_node_t metadata,
    amd_comgr_status_t (*callback)(amd_comgr_metadata_node_t key, amd_comgr_metadata_node_t value,
                                   void *user_data),
    void *user_data);
/* A missing key gives ERROR. */
amd_comgr_status_t amd_comgr_metadata_lookup(amd_comgr_metadata_node_t metadata, const char *key,
                                             amd_comgr_metadata_node_t *value);
amd_comgr_status_t amd_comgr_get_metadata_list_size(amd_comgr_metadata_node_t metadata, size_t *size);
amd_comgr_status_t amd_comgr_index_list_metadata(amd_comgr_metadata_node_t metadata, size_t index,
                                                 amd_comgr_metadata_node_t *value);

/* ---- Symbols: a RELOCATABLE's, or an EXECUTABLE's dynamic ones. They last as long as its contents ---- */

/* Stops at the first error that the callback returns, and returns it. */
amd_comgr_status_t amd_comgr_iterate_symbols(amd_comgr_data_t data,
                                             amd_comgr_status_t (*callback)(amd_comgr_symbol_t symbol,
                                                                            void *user_data),
                                             void *user_data);
/* An unknown name gives ERROR. */
amd_comgr_status_t amd_comgr_symbol_lookup(amd_comgr_data_t data, const char *name,
                                           amd_comgr_symbol_t *symbol);
amd_comgr_status_t amd_comgr_symbol_get_info(amd_comgr_symbol_t symbol, amd_comgr_symbol_info_t attribute,
                                             void *value);

/* ---- Names in a BC or an EXECUTABLE. Populate first, then ask ---- */

amd_comgr_status_t amd_comgr_populate_mangled_names(amd_comgr_data_t data, size_t *count);
amd_comgr_status_t amd_comgr_get_mangled_name(amd_comgr_data_t data, size_t index, size_t *size, char *name);
/* Reads the variables named __amdgcn_name_expr_*, each a pointer to some text and one to what it names. */
amd_comgr_status_t amd_comgr_populate_name_expression_map(amd_comgr_data_t data, size_t *count);
amd_comgr_status_t amd_comgr_map_name_expression_to_symbol_name(amd_comgr_data_t data, size_t *size,
                                                                const char *expression, char *name);
/* BYTES in and new BYTES out, with no NUL. Text that is no mangled name comes back as it is. */
amd_comgr_status_t amd_comgr_demangle_symbol_name(amd_comgr_data_t mangled, amd_comgr_data_t *demangled);

/* ---- Places in files ---- */

/* Fills in where each ISA's code is in a FATBIN, an EXECUTABLE or BYTES: size 0 if there is none. A bundle's
 * table is enough, so the ranges may lie beyond the data. */
amd_comgr_status_t amd_comgr_lookup_code_object(amd_comgr_data_t data, amd_comgr_code_object_info_t *queries,
                                                size_t count);
/* For an EXECUTABLE. `nobits` tells that the address has no bytes in the file, and `slice_size` is the number
 * of bytes from there on of which the same holds. */
amd_comgr_status_t amd_comgr_map_elf_virtual_address_to_code_object_offset(amd_comgr_data_t data,
                                                                           uint64_t address, uint64_t *offset,
                                                                           uint64_t *slice_size,
                                                                           bool *nobits);

/* ---- Debuggers ---- */

/* `read` copies up to `size` bytes and returns how many. It is asked for 20 bytes at the instruction and,
 * while you walk through code, now and then for the rest of that 4096-byte page. `print` gets the text after
 * a tab. `annotate` then gets the target, if the instruction is a direct branch. */
amd_comgr_status_t amd_comgr_create_disassembly_info(
    const char *isa_name, uint64_t (*read)(uint64_t from, char *to, uint64_t size, void *user_data),
    void (*print)(const char *instruction, void *user_data),
    void (*annotate)(uint64_t address, void *user_data), amd_comgr_disassembly_info_t *info);
amd_comgr_status_t amd_comgr_destroy_disassembly_info(amd_comgr_disassembly_info_t info);
/* Stores the instruction's size. Bytes that are no instruction give ERROR. */
amd_comgr_status_t amd_comgr_disassemble_instruction(amd_comgr_disassembly_info_t info, uint64_t address,
                                                     void *user_data, uint64_t *size);

amd_comgr_status_t amd_comgr_create_symbolizer_info(amd_comgr_data_t code_object,
                                                    void (*print)(const char *text, void *user_data),
                                                    amd_comgr_symbolizer_info_t *info);
amd_comgr_status_t amd_comgr_destroy_symbolizer_info(amd_comgr_symbolizer_info_t info);
/* Calls `print` once, with the function and its lines, or with the variable. `user_data` must not be null. */
amd_comgr_status_t amd_comgr_symbolize(amd_comgr_symbolizer_info_t info, uint64_t address, bool is_code,
                                       void *user_data);

#if AMD_COMGR_INTERFACE_VERSION_MAJOR == 2

/* Options as one string, which is cut at each space, or at each comma for ADD_DEVICE_LIBRARIES. The last
 * setter chooses between a string and a list, and the other form's getters then give ERROR. */
amd_comgr_status_t amd_comgr_action_info_set_options(amd_comgr_action_info_t info, const char *options);
amd_comgr_status_t amd_comgr_action_info_get_options(amd_comgr_action_info_t info, size_t *size,
                                                     char *options);

#else

/* Makes COMPILE_SOURCE_TO_BC link the device library. Actions that make machine code always do. */
amd_comgr_status_t amd_comgr_action_info_set_device_lib_linking(amd_comgr_action_info_t info, bool link);
/* Has no effect: inputs are always in memory. */
amd_comgr_status_t amd_comgr_action_info_set_vfs(amd_comgr_action_info_t info, bool in_memory);
/* Block sizes are kept, but only SPIR-V actions would use them. */
amd_comgr_status_t amd_comgr_action_info_set_block_sizes(amd_comgr_action_info_t info, const size_t *sizes,
                                                         size_t count);
amd_comgr_status_t amd_comgr_action_info_get_block_sizes_count(amd_comgr_action_info_t info, size_t *count);
/* Too little room gives INVALID_ARGUMENT. */
amd_comgr_status_t amd_comgr_action_info_get_block_sizes(amd_comgr_action_info_t info, size_t room,
                                                         size_t *sizes);
/* The images that UNPACKAGE takes out. */
amd_comgr_status_t amd_comgr_action_info_set_package_entry_ids(amd_comgr_action_info_t info,
                                                               const amd_comgr_target_id_t *ids,
                                                               size_t count);
amd_comgr_status_t amd_comgr_action_info_get_package_entry_id_count(amd_comgr_action_info_t info,
                                                                    size_t *count);
amd_comgr_status_t amd_comgr_action_info_get_package_entry_id(amd_comgr_action_info_t info, size_t index,
                                                              size_t *triple_size, char *triple,
                                                              size_t *arch_size, char *arch);
/* 64 hexadecimal digits that change whenever the compiler does, for keys in your own cache. They last for
 * ever. */
amd_comgr_status_t amd_comgr_get_cache_identifier(const char **identifier);
/* Both always give INVALID_ARGUMENT, as in comgr 3.6. */
amd_comgr_status_t amd_comgr_hotswap_rewrite(amd_comgr_data_t input, const char *from_isa, const char *to_isa,
                                             amd_comgr_data_t *output);
amd_comgr_status_t amd_comgr_hotswap_rewrite_with_options(amd_comgr_data_t input, const char *from_isa,
                                                          const char *to_isa,
                                                          const amd_comgr_hotswap_rewrite_options_t *options,
                                                          amd_comgr_data_t *output);

#endif

#ifdef __cplusplus
}
#endif
#endif
