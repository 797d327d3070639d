// The second part: questions about files that both libraries are given.
#include "transcript.h"

static Status refuse_entry(Node key, Node value, void *calls) {
  (void)key, (void)value, ++*(int *)calls;
  return AMD_COMGR_STATUS_ERROR;
}

static void metadata(const char *label, Data data) {
  Node root, child;
  Status status = amd_comgr_get_data_metadata(data, &root);
  printf("%s metadata status: %d\n", label, status);
  if (status)
    return;
  char path[100];
  snprintf(path, sizeof path, "%s metadata", label);
  show_node(path, root);
  int calls = 0;
  status = amd_comgr_iterate_map_metadata(root, refuse_entry, &calls);
  printf("%s refusing entries: %d %d\n", label, status, calls);
  printf("%s missing key: %d\n", label, amd_comgr_metadata_lookup(root, "Kernels", &child));
  printf("%s map as a list: %d\n", label, amd_comgr_index_list_metadata(root, 0, &child));
  TEXT(FORMAT("%s map as a string", label), get_metadata_string, root);
  OK(amd_comgr_metadata_lookup(root, "amdhsa.version", &child));
  OK(amd_comgr_destroy_metadata(root));
  NUMBER(FORMAT("%s orphan", label), size_t, get_metadata_list_size, child);
  NUMBER(FORMAT("%s list as a map", label), size_t, get_metadata_map_size, child);
  printf("%s bad index: %d\n", label, amd_comgr_index_list_metadata(child, 2, &root));
  printf("%s key of a list: %d\n", label, amd_comgr_metadata_lookup(child, "x", &root));
}

static Status show_symbol(amd_comgr_symbol_t handle, void *label) {
  Symbol symbol = read_symbol(handle);
  printf("%s symbol %s: %" PRIu64 " %d %" PRIu64 " %d %" PRIu64 "\n", (char *)label, symbol.name,
         symbol.length, symbol.type, symbol.size, symbol.is_undefined, symbol.value);
  return AMD_COMGR_STATUS_SUCCESS;
}

static Status refuse_symbol(amd_comgr_symbol_t symbol, void *unused) {
  (void)symbol, (void)unused;
  return AMD_COMGR_STATUS_ERROR;
}

static Symbol look_up(Data data, const char *name) {
  amd_comgr_symbol_t symbol;
  OK(amd_comgr_symbol_lookup(data, name, &symbol));
  return read_symbol(symbol);
}

static void names(const char *label, Data data) {
  size_t count = 0, size;
  Status status = amd_comgr_populate_mangled_names(data, &count);
  printf("%s mangled names: %d %zu\n", label, status, count);
  for (size_t i = 0; i <= count; i++)
    TEXT(FORMAT("%s mangled name %zu", label, i), get_mangled_name, data, i);
  NUMBER(FORMAT("%s name expressions", label), size_t, populate_name_expression_map, data);
  char *expressions[] = {"twice<int, 3>", "twice<int,3>", "&counter"};
  for (size_t i = 0; i < COUNT(expressions); i++) {
    char name[100] = "";
    status = amd_comgr_map_name_expression_to_symbol_name(data, &size, expressions[i], NULL);
    if (!status)
      OK(amd_comgr_map_name_expression_to_symbol_name(data, &size, expressions[i], name));
    printf("%s expression %s: %d %s\n", label, expressions[i], status, name);
  }
}

static void demangling(void) {
  const char *mangled[] = {"_Z1fv",
                           "_Z1fv.kd",
                           "plain",
                           "_Znot",
                           "_Z4fillPU3AS1fDv4_j",
                           "_Z1kIN1a1bIiEELi3EEvPT_DF16_",
                           "_ZZ4mainENKUlvE_clEv"};
  for (size_t i = 0; i < COUNT(mangled); i++) {
    Data result;
    OK(amd_comgr_demangle_symbol_name(new_data(KIND(BYTES), "", mangled[i], strlen(mangled[i])), &result));
    TEXT(FORMAT("demangle %s", mangled[i]), get_data, result);
    NUMBER(FORMAT("kind of demangled %zu", i), Kind, get_data_kind, result);
    OK(amd_comgr_release_data(result));
  }
  Data source = new_data(KIND(SOURCE), "", "_Z1fv", 5), result;
  STATUS(demangle_symbol_name(source, &result));
}

static void print_text(const char *text, void *unused) {
  (void)unused;
  print_escaped(text);
}

static void addresses(Data executable) {
  amd_comgr_symbolizer_info_t symbolizer;
  STATUS(create_symbolizer_info(executable, NULL, &symbolizer));
  STATUS(create_symbolizer_info(executable, print_text, &symbolizer));
  Symbol kernel = look_up(executable, "_Z5twiceIiLi3EEvPT_"), counter = look_up(executable, "counter"),
         zeros = look_up(executable, "zeros");
  for (uint64_t offset = 0; offset < kernel.size; offset += 4) {
    printf("symbolize code +%" PRIu64 ": ", offset);
    printf(" %d\n", amd_comgr_symbolize(symbolizer, kernel.value + offset, true, &symbolizer));
  }
  struct {
    const char *name;
    uint64_t address;
  } places[] = {{"counter", counter.value + 1}, {"zeros", zeros.value + 8}, {"nothing", 1 << 30}};
  for (size_t i = 0; i < COUNT(places); i++) {
    printf("symbolize data %s: ", places[i].name);
    printf(" %d\n", amd_comgr_symbolize(symbolizer, places[i].address, false, &symbolizer));
    uint64_t offset = 0, size = 0;
    bool nobits = false;
    Status status = amd_comgr_map_elf_virtual_address_to_code_object_offset(executable, places[i].address,
                                                                            &offset, &size, &nobits);
    printf("offset of %s: %d %" PRIu64 " %d\n", places[i].name, status, offset, nobits);
    printf("slice at %s: %" PRId64 "\n", places[i].name, (int64_t)size);
  }
  printf("symbolize code nothing: ");
  printf(" %d\n", amd_comgr_symbolize(symbolizer, 1 << 30, true, &symbolizer));
  STATUS(symbolize(symbolizer, kernel.value, true, NULL));
  STATUS(destroy_symbolizer_info(symbolizer));
}

static uint64_t read_code(uint64_t from, char *to, uint64_t size, void *user_data) {
  Bytes *code = user_data;
  size = from >= code->size ? 0 : size < code->size - from ? size : code->size - from;
  memcpy(to, code->bytes + from, size);
  return size;
}

static uint64_t current_address;

// A debugger has only the 20 bytes at the instruction.
static uint64_t read_instruction(uint64_t from, char *to, uint64_t size, void *user_data) {
  uint64_t end = current_address + 20;
  return from >= end ? 0 : read_code(from, to, size < end - from ? size : end - from, user_data);
}

static void print_target(uint64_t address, void *unused) {
  (void)unused;
  printf(" -> %" PRIu64, address);
}

static void disassembly(const char *isa, const char *path, __typeof__(read_code) *read) {
  Bytes code;
  code.bytes = read_file(path, &code.size);
  amd_comgr_disassembly_info_t info;
  OK(amd_comgr_create_disassembly_info(isa, read, print_text, print_target, &info));
  for (uint64_t address = 0, size; address <= code.size; address += size) {
    printf("%s for %s at %" PRIu64 ": ", path, isa, address);
    current_address = address;
    Status status = amd_comgr_disassemble_instruction(info, address, &code, &size);
    printf(" %d\n", status);
    size = status ? 4 : size;
  }
  OK(amd_comgr_destroy_disassembly_info(info));
}

static void lookup(const char *label, Kind kind, const char *path, size_t most) {
  size_t size;
  char *bytes = read_file(path, &size);
  Data data = new_data(kind, "", bytes, size < most ? size : most);
  amd_comgr_code_object_info_t queries[] = {
      {ISA("gfx1030"), 1, 1},       {ISA("gfx1030"), 1, 1}, {ISA("gfx90a"), 1, 1},
      {ISA("gfx1100"), 1, 1},       {ISA("gfx9999"), 1, 1}, {ISA("gfx90a:sramecc+:xnack-"), 1, 1},
      {ISA("gfx11-generic"), 1, 1}, {ISA("gfx906"), 1, 1},  {ISA("gfx908:xnack+"), 1, 1}};
  Status status = amd_comgr_lookup_code_object(data, queries, COUNT(queries));
  printf("lookup in %s: %d\n", label, status);
  for (size_t i = 0; !status && i < COUNT(queries); i++)
    printf("lookup %zu in %s: %zu %" PRIu64 "\n", i, label, queries[i].size, queries[i].offset);
}

void show_queries(void) {
  struct {
    char *path;
    Kind kind;
  } files[] = {{"names.so", KIND(EXECUTABLE)},
               {"names.o", KIND(RELOCATABLE)},
               {"names.bc", KIND(BC)},
               {"prints.so", KIND(EXECUTABLE)},
               {"names.hip", KIND(EXECUTABLE)}};
  for (size_t i = 0; i < COUNT(files); i++) {
    char *label = files[i].path;
    Data data = file_data(files[i].kind, label, label);
    TEXT(FORMAT("%s ISA", label), get_data_isa_name, data);
    metadata(label, data);
    printf("%s symbols: %d\n", label, amd_comgr_iterate_symbols(data, show_symbol, label));
    amd_comgr_symbol_t symbol;
    printf("%s unknown symbol: %d\n", label, amd_comgr_symbol_lookup(data, "unknown", &symbol));
    if (i < 3)
      names(label, data);
  }
  Data executable = file_data(KIND(EXECUTABLE), "", "names.so");
  STATUS(iterate_symbols(executable, refuse_symbol, NULL));
  STATUS(iterate_symbols(executable, NULL, NULL));
  char isa[128];
  size_t size = sizeof isa;
  STATUS(get_data_isa_name(executable, &size, isa));
  printf("ISA in one call: %zu %s\n", size, isa);
  demangling();
  addresses(executable);
  amd_comgr_disassembly_info_t info;
  STATUS(create_disassembly_info("gfx1030", read_code, print_text, print_target, &info));
  STATUS(create_disassembly_info(ISA("gfx1030"), read_code, NULL, print_target, &info));
  disassembly(ISA("gfx1030"), "gfx1030.code", read_code);
  disassembly(ISA("gfx1031"), "gfx1030.code", read_instruction);
  disassembly(ISA("gfx90a:xnack+"), "gfx90a.code", read_code);
  lookup("a bundle", KIND(FATBIN), "plain.hipfb", -1);
  lookup("its first page", KIND(FATBIN), "plain.hipfb", 4096);
  lookup("a bundle's bytes", KIND(BYTES), "plain.hipfb", -1);
  lookup("a compressed bundle", KIND(FATBIN), "compressed2.hipfb", -1);
  lookup("an executable", KIND(EXECUTABLE), "names.so", -1);
  lookup("an executable's bytes", KIND(BYTES), "names.so", -1);
  lookup("an executable as a bundle", KIND(FATBIN), "names.so", -1);
  lookup("source", KIND(SOURCE), "plain.hipfb", -1);
}
