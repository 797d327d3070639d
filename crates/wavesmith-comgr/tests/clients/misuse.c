// Null and stale handles, null pointers, and buffers of the wrong size. It needs k.so, a code object.
#include "client.h"

#define INVALID(call) CHECK(amd_comgr_##call == AMD_COMGR_STATUS_ERROR_INVALID_ARGUMENT)

static size_t size = 8;
static char text[100];

static Status on_entry(Node key, Node value, void *saved) {
  (void)key, *(Node *)saved = value;
  return AMD_COMGR_STATUS_SUCCESS;
}
static Status on_symbol(amd_comgr_symbol_t symbol, void *saved) {
  *(amd_comgr_symbol_t *)saved = symbol;
  return AMD_COMGR_STATUS_SUCCESS;
}
static uint64_t read_too_much(uint64_t from, char *to, uint64_t room, void *unused) {
  (void)from, (void)to, (void)unused;
  return room + 1;
}
static void print(const char *line, void *unused) { (void)line, (void)unused; }
static void annotate(uint64_t address, void *unused) { (void)address, (void)unused; }

// Gives one number to every function, as each kind of handle.
static void refused_everywhere(uint64_t number) {
  Data data = {number}, other = new_data(KIND(BYTES), "other", "1", 1);
  Set set = {number}, good = new_set();
  Info info = {number}, sound = new_info("", LANGUAGE(NONE));
  Node node = {number};
  amd_comgr_symbol_t symbol = {number};
  amd_comgr_symbolizer_info_t symbolizer = {number};
  amd_comgr_disassembly_info_t disassembler = {number};
  amd_comgr_code_object_info_t query = {ISA("gfx1030"), 0, 0};
  amd_comgr_language_t language;
  amd_comgr_metadata_kind_t node_kind;
  const char *words[] = {"x"};
  uint64_t offset;
  Kind kind;
  bool truth;

  INVALID(release_data(data)), INVALID(get_data_kind(data, &kind)), INVALID(set_data(data, 1, "x"));
  INVALID(set_data_from_file_slice(data, 0, 0, 1)), INVALID(get_data(data, &size, text));
  INVALID(set_data_name(data, "x")), INVALID(get_data_name(data, &size, text));
  INVALID(get_data_isa_name(data, &size, text)), INVALID(get_data_metadata(data, &node));
  INVALID(iterate_symbols(data, on_symbol, &symbol)), INVALID(symbol_lookup(data, "k", &symbol));
  INVALID(populate_mangled_names(data, &size)), INVALID(get_mangled_name(data, 0, &size, text));
  INVALID(populate_name_expression_map(data, &size)), INVALID(demangle_symbol_name(data, &other));
  INVALID(map_name_expression_to_symbol_name(data, &size, "k", text));
  INVALID(lookup_code_object(data, &query, 1)), INVALID(create_symbolizer_info(data, print, &symbolizer));
  INVALID(map_elf_virtual_address_to_code_object_offset(data, 0, &offset, &offset, &truth));

  INVALID(destroy_data_set(set)), INVALID(data_set_add(set, other)), INVALID(data_set_add(good, data));
  INVALID(data_set_remove(set, KIND(BC))), INVALID(action_data_count(set, KIND(BC), &size));
  INVALID(action_data_get_data(set, KIND(BC), 0, &other));
  INVALID(do_action(ACTION(LINK_BC_TO_BC), info, good, good));
  INVALID(do_action(ACTION(LINK_BC_TO_BC), sound, set, good));
  INVALID(do_action(ACTION(LINK_BC_TO_BC), sound, good, set));

  INVALID(destroy_action_info(info)), INVALID(action_info_set_isa_name(info, ""));
  INVALID(action_info_get_isa_name(info, &size, text)),
      INVALID(action_info_set_language(info, LANGUAGE(HIP)));
  INVALID(action_info_get_language(info, &language)), INVALID(action_info_set_option_list(info, words, 1));
  INVALID(action_info_get_option_list_count(info, &size));
  INVALID(action_info_get_option_list_item(info, 0, &size, text));
  INVALID(action_info_set_working_directory_path(info, "/"));
  INVALID(action_info_get_working_directory_path(info, &size, text));
  INVALID(action_info_set_logging(info, true)), INVALID(action_info_get_logging(info, &truth));
  INVALID(action_info_set_bundle_entry_ids(info, words, 1));
  INVALID(action_info_get_bundle_entry_id_count(info, &size));
  INVALID(action_info_get_bundle_entry_id(info, 0, &size, text));
#if AMD_COMGR_INTERFACE_VERSION_MAJOR == 2
  INVALID(action_info_set_options(info, "")), INVALID(action_info_get_options(info, &size, text));
#else
  INVALID(action_info_set_device_lib_linking(info, true)), INVALID(action_info_set_vfs(info, true));
  INVALID(action_info_set_block_sizes(info, &size, 1)),
      INVALID(action_info_get_block_sizes_count(info, &size));
  INVALID(action_info_get_block_sizes(info, 1, &size)),
      INVALID(action_info_set_package_entry_ids(info, NULL, 0));
  INVALID(action_info_get_package_entry_id_count(info, &size));
  INVALID(action_info_get_package_entry_id(info, 0, &size, text, &size, text));
#endif

  if (number)
    INVALID(destroy_metadata(node));
  INVALID(get_metadata_kind(node, &node_kind)), INVALID(get_metadata_string(node, &size, text));
  INVALID(get_metadata_map_size(node, &size)), INVALID(iterate_map_metadata(node, on_entry, &node));
  INVALID(metadata_lookup(node, "x", &node)), INVALID(get_metadata_list_size(node, &size));
  INVALID(index_list_metadata(node, 0, &node));
  INVALID(symbol_get_info(symbol, AMD_COMGR_SYMBOL_INFO_SIZE, &offset));
  INVALID(symbolize(symbolizer, 0, true, text)), INVALID(destroy_symbolizer_info(symbolizer));
  INVALID(disassemble_instruction(disassembler, 0, text, &offset)),
      INVALID(destroy_disassembly_info(disassembler));
}

static void stale_handles(void) {
  Data data = file_data(KIND(EXECUTABLE), "k", "k.so");
  Set set = new_set();
  Info info = new_info("", LANGUAGE(NONE));
  Node root, visited;
  amd_comgr_symbol_t symbol;
  amd_comgr_symbolizer_info_t symbolizer;
  amd_comgr_disassembly_info_t disassembler;
  uint64_t length;
  OK(amd_comgr_get_data_metadata(data, &root));
  OK(amd_comgr_iterate_map_metadata(root, on_entry, &visited));
  OK(amd_comgr_iterate_symbols(data, on_symbol, &symbol));
  OK(amd_comgr_create_symbolizer_info(data, print, &symbolizer));
  OK(amd_comgr_create_disassembly_info(ISA("gfx1030"), read_too_much, print, annotate, &disassembler));
  CHECK(amd_comgr_disassemble_instruction(disassembler, 0, NULL, &length) == AMD_COMGR_STATUS_ERROR);

  // A live handle of another kind, a null pointer, and a number outside its enumeration.
  INVALID(release_data((Data){set.handle})), INVALID(destroy_data_set((Set){info.handle}));
  INVALID(get_data(data, NULL, text)), INVALID(get_data_kind(data, NULL)),
      INVALID(get_data_metadata(data, NULL));
  INVALID(metadata_lookup(root, NULL, &visited)), INVALID(iterate_map_metadata(root, NULL, NULL));
  INVALID(symbol_lookup(data, NULL, &symbol)),
      INVALID(symbol_get_info(symbol, AMD_COMGR_SYMBOL_INFO_NAME, NULL));
  INVALID(symbol_get_info(symbol, 6, text)), INVALID(lookup_code_object(data, NULL, 1));
  INVALID(lookup_code_object(data, &(amd_comgr_code_object_info_t){0}, 1));
  INVALID(action_info_set_option_list(info, (const char *[]){NULL}, 1)), INVALID(set_data(data, -1, "x"));
  INVALID(disassemble_instruction(disassembler, 0, NULL, NULL)), INVALID(status_string(0, NULL));
  amd_comgr_get_version(NULL, NULL);

  // One release too many leaves the set's reference alone.
  give(set, data);
  INVALID(release_data(data));
  CHECK(contents(set, KIND(EXECUTABLE), 0).bytes[1] == 'E');

  OK(amd_comgr_destroy_data_set(set)), OK(amd_comgr_destroy_action_info(info));
  OK(amd_comgr_destroy_metadata(root)), OK(amd_comgr_destroy_symbolizer_info(symbolizer));
  OK(amd_comgr_destroy_disassembly_info(disassembler));
  uint64_t numbers[] = {0,
                        1,
                        -1,
                        (uint64_t)text,
                        data.handle,
                        set.handle,
                        info.handle,
                        root.handle,
                        visited.handle,
                        symbol.handle,
                        symbolizer.handle,
                        disassembler.handle};
  for (size_t i = 0; i < COUNT(numbers); i++)
    refused_everywhere(numbers[i]);
}

static void buffers(void) {
  Data data = new_data(KIND(BYTES), "name", "abc", 3), unnamed;
  const struct {
    size_t room;
    const char *contents, *name;
  } cases[] = {
      {0, "......", "......"}, {2, "ab....", "na...."}, {4, "abc...", "name.."}, {99, "abc...", "name\0."}};
  for (size_t i = 0; i < COUNT(cases); i++) {
    size = cases[i].room;
    OK(amd_comgr_get_data(data, &size, memset(text, '.', 6)));
    CHECK(!memcmp(text, cases[i].contents, 6));
    OK(amd_comgr_get_data_name(data, &size, memset(text, '.', 6)));
    CHECK(!memcmp(text, cases[i].name, 6) && size == cases[i].room);
  }
  Info info;
  OK(amd_comgr_create_data(KIND(BYTES), &unnamed)), OK(amd_comgr_create_action_info(&info));
  CHECK(!amd_comgr_get_data_name(unnamed, &size, NULL) && size == 1);
  CHECK(!amd_comgr_action_info_get_isa_name(info, &size, NULL) && size == 1);
  CHECK(!amd_comgr_action_info_get_working_directory_path(info, &size, NULL) && size == 1);

  // Each shorter start of a code object or a bundle's table is refused.
  size_t length;
  char *object = read_file("k.so", &length);
  for (size_t cut = 1; cut < length; cut += 7) {
    Node node;
    Data part = new_data(KIND(EXECUTABLE), "", object, cut);
    INVALID(get_data_metadata(part, &node)), INVALID(get_data_isa_name(part, &size, NULL));
    CHECK(amd_comgr_iterate_symbols(part, on_symbol, text) == AMD_COMGR_STATUS_ERROR);
  }
  amd_comgr_code_object_info_t query = {ISA("gfx1030"), 0, 0};
  INVALID(lookup_code_object(new_data(KIND(FATBIN), "", "__CLANG_OFFLOAD_BUNDLE__\1\0\0\0\0\0\0\0", 32),
                             &query, 1));
}

#if AMD_COMGR_INTERFACE_VERSION_MAJOR == 3
static void newer_functions(void) {
  Info info = new_info("spirv64-amd-amdhsa--amdgcnspirv", LANGUAGE(HIP));
  size_t sizes[] = {64, 256}, copy[2], arch_size;
  OK(amd_comgr_action_info_set_vfs(info, false)), OK(amd_comgr_action_info_set_block_sizes(info, sizes, 2));
  CHECK(!amd_comgr_action_info_get_block_sizes_count(info, &size) && size == 2);
  INVALID(action_info_get_block_sizes(info, 1, copy));
  CHECK(!amd_comgr_action_info_get_block_sizes(info, 2, copy) && !memcmp(copy, sizes, sizeof sizes));
  OK(amd_comgr_action_info_set_package_entry_ids(info, &(amd_comgr_target_id_t){"triple", "gfx"}, 1));
  CHECK(!amd_comgr_action_info_get_package_entry_id_count(info, &size) && size == 1);
  OK(amd_comgr_action_info_get_package_entry_id(info, 0, &size, NULL, &arch_size, NULL));
  OK(amd_comgr_action_info_get_package_entry_id(info, 0, &size, text, &arch_size, text + size));
  CHECK(!memcmp(text, "triple\0gfx", 11));
  const char *identifier, *again;
  OK(amd_comgr_get_cache_identifier(&identifier)), OK(amd_comgr_get_cache_identifier(&again));
  CHECK(strlen(identifier) == 64 && strspn(identifier, "0123456789abcdef") == 64 && identifier == again);
  Data data = file_data(KIND(EXECUTABLE), "k", "k.so");
  INVALID(hotswap_rewrite(data, ISA("gfx1250"), ISA("gfx1250"), &data));
  INVALID(hotswap_rewrite_with_options(data, ISA("gfx1250"), ISA("gfx1250"), NULL, &data));
}
#endif

int main(void) {
  stale_handles();
  buffers();
#if AMD_COMGR_INTERFACE_VERSION_MAJOR == 3
  newer_functions();
#endif
  return 0;
}
