// Builds an OpenCL kernel through comgr's C interface, and writes it to twice.hsaco.
#include <amd_comgr/amd_comgr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char SOURCE[] = "kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }";

// Writes the set's first object of this kind, if it has one.
static void write_first(amd_comgr_data_set_t set, amd_comgr_data_kind_t kind, FILE *file) {
  amd_comgr_data_t data;
  size_t size;
  if (amd_comgr_action_data_get_data(set, kind, 0, &data) != AMD_COMGR_STATUS_SUCCESS)
    return;
  amd_comgr_get_data(data, &size, NULL);
  char *bytes = malloc(size);
  amd_comgr_get_data(data, &size, bytes);
  fwrite(bytes, 1, size, file);
  free(bytes);
  amd_comgr_release_data(data);
}

int main(void) {
  amd_comgr_data_t source;
  amd_comgr_create_data(AMD_COMGR_DATA_KIND_SOURCE, &source);
  amd_comgr_set_data(source, strlen(SOURCE), SOURCE);
  amd_comgr_set_data_name(source, "twice.cl");

  amd_comgr_data_set_t inputs, results;
  amd_comgr_create_data_set(&inputs);
  amd_comgr_create_data_set(&results);
  amd_comgr_data_set_add(inputs, source);

  amd_comgr_action_info_t info;
  amd_comgr_create_action_info(&info);
  amd_comgr_action_info_set_isa_name(info, "amdgcn-amd-amdhsa--gfx1100");
  amd_comgr_action_info_set_language(info, AMD_COMGR_LANGUAGE_OPENCL_1_2);
  amd_comgr_action_info_set_logging(info, true);

  amd_comgr_status_t status =
      amd_comgr_do_action(AMD_COMGR_ACTION_COMPILE_SOURCE_TO_EXECUTABLE, info, inputs, results);
  write_first(results, AMD_COMGR_DATA_KIND_LOG, stderr);
  FILE *output = status == AMD_COMGR_STATUS_SUCCESS ? fopen("twice.hsaco", "wb") : NULL;
  if (!output)
    return 1;
  write_first(results, AMD_COMGR_DATA_KIND_EXECUTABLE, output);
  return fclose(output) != 0;
}
