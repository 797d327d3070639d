// Makes the calls that its arguments spell out, from left to right:
//
//   KIND:FILE, KIND:NAME=FILE   adds an input
//   isa=, language=, cwd=, flat=, entry=ID, package=TRIPLE,ARCH, libraries   set the action info
//   ACTION                      runs with the options since the last one; its results are the next inputs
//   anything else               is an option
//
// It prints each action's status and outputs, and stops at a failure. The last outputs go to the files out0,
// out1 and so on, and all the logs to the file log.
#include "client.h"

static const Named LANGUAGES[] = {NAMED(LANGUAGE, NONE), NAMED(LANGUAGE, OPENCL_1_2),
                                  NAMED(LANGUAGE, OPENCL_2_0), NAMED(LANGUAGE, HIP),
                                  NAMED(LANGUAGE, LLVM_IR)};

static const Named ACTIONS[] = {
    NAMED(ACTION, SOURCE_TO_PREPROCESSOR),
    NAMED(ACTION, ADD_PRECOMPILED_HEADERS),
    NAMED(ACTION, COMPILE_SOURCE_TO_BC),
    NAMED(ACTION, LINK_BC_TO_BC),
    NAMED(ACTION, CODEGEN_BC_TO_RELOCATABLE),
    NAMED(ACTION, CODEGEN_BC_TO_ASSEMBLY),
    NAMED(ACTION, LINK_RELOCATABLE_TO_RELOCATABLE),
    NAMED(ACTION, LINK_RELOCATABLE_TO_EXECUTABLE),
    NAMED(ACTION, ASSEMBLE_SOURCE_TO_RELOCATABLE),
    NAMED(ACTION, DISASSEMBLE_RELOCATABLE_TO_SOURCE),
    NAMED(ACTION, DISASSEMBLE_EXECUTABLE_TO_SOURCE),
    NAMED(ACTION, DISASSEMBLE_BYTES_TO_SOURCE),
    NAMED(ACTION, COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC),
    NAMED(ACTION, COMPILE_SOURCE_TO_RELOCATABLE),
    NAMED(ACTION, COMPILE_SOURCE_TO_EXECUTABLE),
    NAMED(ACTION, UNBUNDLE),
#if AMD_COMGR_INTERFACE_VERSION_MAJOR == 2
    NAMED(ACTION, ADD_DEVICE_LIBRARIES),
    NAMED(ACTION, OPTIMIZE_BC_TO_BC),
    NAMED(ACTION, COMPILE_SOURCE_TO_FATBIN),
#else
    NAMED(ACTION, COMPILE_SPIRV_TO_RELOCATABLE),
    NAMED(ACTION, UNPACKAGE),
    NAMED(ACTION, TRANSLATE_SPIRV_TO_BC),
    NAMED(ACTION, COMPILE_SOURCE_TO_SPIRV),
#endif
};

#define FIND(table, name, length) find(table, COUNT(table), name, length)

static int find(const Named *table, size_t count, const char *name, size_t length) {
  for (size_t i = 0; i < count; i++)
    if (strlen(table[i].name) == length && !strncmp(table[i].name, name, length))
      return table[i].value;
  return -1;
}

static char *after(char *word, const char *prefix) {
  return strncmp(word, prefix, strlen(prefix)) ? NULL : word + strlen(prefix);
}

static void report(Set results, bool is_last) {
  int written = 0;
  for (const Named *kind = KINDS; kind < KINDS + COUNT(KINDS); kind++) {
    for (size_t i = 0; i < count_of(results, kind->value); i++) {
      printf("  %s %s\n", kind->name, fetch(amd_comgr_get_data_name, results, kind->value, i).bytes);
      if (is_last) {
        char path[20];
        snprintf(path, sizeof path, "out%d", written++);
        Bytes output = contents(results, kind->value, i);
        write_file(path, output.bytes, output.size);
      }
    }
  }
}

// Returns whether the word was a setting.
static bool set(Info info, char *word) {
  static const char *entries[16];
  static size_t entry_count;
  char *value;
  if ((value = after(word, "isa="))) {
    OK(amd_comgr_action_info_set_isa_name(info, value));
  } else if ((value = after(word, "language="))) {
    OK(amd_comgr_action_info_set_language(info, FIND(LANGUAGES, value, strlen(value))));
  } else if ((value = after(word, "cwd="))) {
    OK(amd_comgr_action_info_set_working_directory_path(info, value));
  } else if ((value = after(word, "entry="))) {
    entries[entry_count++] = value;
    OK(amd_comgr_action_info_set_bundle_entry_ids(info, entries, entry_count));
#if AMD_COMGR_INTERFACE_VERSION_MAJOR == 2
  } else if ((value = after(word, "flat="))) {
    OK(amd_comgr_action_info_set_options(info, value));
#else
  } else if ((value = after(word, "package="))) {
    static amd_comgr_target_id_t packages[16];
    static size_t package_count;
    packages[package_count].triple = strtok(value, ",");
    packages[package_count++].arch = strtok(NULL, ",");
    OK(amd_comgr_action_info_set_package_entry_ids(info, packages, package_count));
  } else if ((value = after(word, "libraries"))) {
    OK(amd_comgr_action_info_set_device_lib_linking(info, true));
#endif
  }
  return value;
}

int main(int count, char **words) {
  Info info = new_info("", LANGUAGE(NONE));
  Set inputs = new_set();
  FILE *log = fopen("log", "w");
  const char **options = calloc(count, sizeof *options);
  size_t option_count = 0;
  for (int i = 1; i < count; i++) {
    char *word = words[i], *rest = word + strcspn(word, ":");
    int kind = FIND(KINDS, word, rest - word), action = FIND(ACTIONS, word, strlen(word));
    if (kind >= 0) {
      char *path = strchr(++rest, '=');
      if (path)
        *path++ = 0;
      give(inputs, file_data(kind, rest, path ? path : rest));
    } else if (action >= 0) {
      if (option_count)
        OK(amd_comgr_action_info_set_option_list(info, options, option_count));
      Set results = new_set();
      Status status = amd_comgr_do_action(action, info, inputs, results);
      const char *text;
      OK(amd_comgr_status_string(status, &text));
      printf("%s %s\n", word, text);
      report(results, status || i == count - 1);
      CHECK(count_of(results, KIND(LOG)) == 1);
      Bytes said = contents(results, KIND(LOG), 0);
      CHECK(strlen(said.bytes) == said.size && (said.size || !status));
      fputs(said.bytes, log);
      if (status)
        return 1;
      OK(amd_comgr_data_set_remove(results, KIND(LOG)));
      OK(amd_comgr_action_info_set_option_list(info, NULL, option_count = 0));
      OK(amd_comgr_destroy_data_set(inputs));
      inputs = results;
    } else if (!set(info, word)) {
      options[option_count++] = word;
    }
  }
  return 0;
}
