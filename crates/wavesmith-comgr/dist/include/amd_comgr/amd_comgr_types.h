/* The types and constants of amd_comgr.h. Include that file, not this one. */
#ifndef AMD_COMGR_TYPES_H_
#define AMD_COMGR_TYPES_H_

/* clang-format off */
typedef struct amd_comgr_data_s { uint64_t handle; } amd_comgr_data_t;
typedef struct amd_comgr_data_set_s { uint64_t handle; } amd_comgr_data_set_t;
typedef struct amd_comgr_action_info_s { uint64_t handle; } amd_comgr_action_info_t;
typedef struct amd_comgr_metadata_node_s { uint64_t handle; } amd_comgr_metadata_node_t;
typedef struct amd_comgr_symbol_s { uint64_t handle; } amd_comgr_symbol_t;
typedef struct amd_comgr_disassembly_info_s { uint64_t handle; } amd_comgr_disassembly_info_t;
typedef struct amd_comgr_symbolizer_info_s { uint64_t handle; } amd_comgr_symbolizer_info_t;
/* clang-format on */

typedef enum amd_comgr_status_s {
  AMD_COMGR_STATUS_SUCCESS = 0,
  AMD_COMGR_STATUS_ERROR = 1,
  AMD_COMGR_STATUS_ERROR_INVALID_ARGUMENT = 2,
  AMD_COMGR_STATUS_ERROR_OUT_OF_RESOURCES = 3,
} amd_comgr_status_t;

typedef enum amd_comgr_data_kind_s {
  AMD_COMGR_DATA_KIND_UNDEF = 0,
  AMD_COMGR_DATA_KIND_SOURCE = 1,  /* Source, assembly or IR, as text */
  AMD_COMGR_DATA_KIND_INCLUDE = 2, /* A file that includes find by its name */
  AMD_COMGR_DATA_KIND_PRECOMPILED_HEADER = 3,
  AMD_COMGR_DATA_KIND_DIAGNOSTIC = 4, /* No action makes one */
  AMD_COMGR_DATA_KIND_LOG = 5,
  AMD_COMGR_DATA_KIND_BC = 6, /* LLVM bitcode */
  AMD_COMGR_DATA_KIND_RELOCATABLE = 7,
  AMD_COMGR_DATA_KIND_EXECUTABLE = 8,
  AMD_COMGR_DATA_KIND_BYTES = 9,
  AMD_COMGR_DATA_KIND_FATBIN = 0x10, /* An offload bundle of executables */
  AMD_COMGR_DATA_KIND_AR = 0x11,
  AMD_COMGR_DATA_KIND_BC_BUNDLE = 0x12,
  AMD_COMGR_DATA_KIND_AR_BUNDLE = 0x13,
  AMD_COMGR_DATA_KIND_OBJ_BUNDLE = 0x14,
#if AMD_COMGR_INTERFACE_VERSION_MAJOR == 2
  AMD_COMGR_DATA_KIND_LAST = 0x14,
#else
  AMD_COMGR_DATA_KIND_PACKAGE = 0xA, /* LLVM offload binaries */
  AMD_COMGR_DATA_KIND_SPIRV = 0x15,
  AMD_COMGR_DATA_KIND_LAST = 0x15,
#endif
} amd_comgr_data_kind_t;

typedef enum amd_comgr_metadata_kind_s {
  AMD_COMGR_METADATA_KIND_NULL = 0,
  AMD_COMGR_METADATA_KIND_STRING = 1,
  AMD_COMGR_METADATA_KIND_MAP = 2,
  AMD_COMGR_METADATA_KIND_LIST = 3,
  AMD_COMGR_METADATA_KIND_LAST = 3,
} amd_comgr_metadata_kind_t;

typedef enum amd_comgr_symbol_type_s {
  AMD_COMGR_SYMBOL_TYPE_UNKNOWN = -1,
  AMD_COMGR_SYMBOL_TYPE_NOTYPE = 0,
  AMD_COMGR_SYMBOL_TYPE_OBJECT = 1,
  AMD_COMGR_SYMBOL_TYPE_FUNC = 2,
  AMD_COMGR_SYMBOL_TYPE_SECTION = 3,
  AMD_COMGR_SYMBOL_TYPE_FILE = 4,
  AMD_COMGR_SYMBOL_TYPE_COMMON = 5,
  AMD_COMGR_SYMBOL_TYPE_AMDGPU_HSA_KERNEL = 10,
} amd_comgr_symbol_type_t;

/* What amd_comgr_symbol_get_info stores. */
typedef enum amd_comgr_symbol_info_s {
  AMD_COMGR_SYMBOL_INFO_NAME_LENGTH = 0,  /* uint64_t, without the NUL */
  AMD_COMGR_SYMBOL_INFO_NAME = 1,         /* The characters and a NUL */
  AMD_COMGR_SYMBOL_INFO_TYPE = 2,         /* amd_comgr_symbol_type_t */
  AMD_COMGR_SYMBOL_INFO_SIZE = 3,         /* uint64_t */
  AMD_COMGR_SYMBOL_INFO_IS_UNDEFINED = 4, /* bool */
  AMD_COMGR_SYMBOL_INFO_VALUE = 5,        /* uint64_t */
  AMD_COMGR_SYMBOL_INFO_LAST = 5,
} amd_comgr_symbol_info_t;

typedef struct code_object_info_s {
  const char *isa;
  size_t size;
  uint64_t offset;
} amd_comgr_code_object_info_t;

#if AMD_COMGR_INTERFACE_VERSION_MAJOR == 2

typedef enum amd_comgr_language_s {
  AMD_COMGR_LANGUAGE_NONE = 0,
  AMD_COMGR_LANGUAGE_OPENCL_1_2 = 1,
  AMD_COMGR_LANGUAGE_OPENCL_2_0 = 2,
  AMD_COMGR_LANGUAGE_HC = 3,
  AMD_COMGR_LANGUAGE_HIP = 4,
  AMD_COMGR_LANGUAGE_LLVM_IR = 5,
  AMD_COMGR_LANGUAGE_LAST = 5,
} amd_comgr_language_t;

typedef enum amd_comgr_action_kind_s {
  AMD_COMGR_ACTION_SOURCE_TO_PREPROCESSOR = 0,
  AMD_COMGR_ACTION_ADD_PRECOMPILED_HEADERS = 1,
  AMD_COMGR_ACTION_COMPILE_SOURCE_TO_BC = 2,
  AMD_COMGR_ACTION_ADD_DEVICE_LIBRARIES = 3,
  AMD_COMGR_ACTION_LINK_BC_TO_BC = 4,
  AMD_COMGR_ACTION_OPTIMIZE_BC_TO_BC = 5, /* Refused */
  AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE = 6,
  AMD_COMGR_ACTION_CODEGEN_BC_TO_ASSEMBLY = 7,
  AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_RELOCATABLE = 8,
  AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE = 9,
  AMD_COMGR_ACTION_ASSEMBLE_SOURCE_TO_RELOCATABLE = 10,
  AMD_COMGR_ACTION_DISASSEMBLE_RELOCATABLE_TO_SOURCE = 11,
  AMD_COMGR_ACTION_DISASSEMBLE_EXECUTABLE_TO_SOURCE = 12,
  AMD_COMGR_ACTION_DISASSEMBLE_BYTES_TO_SOURCE = 13,
  AMD_COMGR_ACTION_COMPILE_SOURCE_TO_FATBIN = 14,
  AMD_COMGR_ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC = 15,
  AMD_COMGR_ACTION_COMPILE_SOURCE_TO_RELOCATABLE = 16,
  AMD_COMGR_ACTION_COMPILE_SOURCE_TO_EXECUTABLE = 17,
  AMD_COMGR_ACTION_UNBUNDLE = 18,
  AMD_COMGR_ACTION_LAST = 18,
} amd_comgr_action_kind_t;

#else

typedef enum amd_comgr_language_s {
  AMD_COMGR_LANGUAGE_NONE = 0,
  AMD_COMGR_LANGUAGE_OPENCL_1_2 = 1,
  AMD_COMGR_LANGUAGE_OPENCL_2_0 = 2,
  AMD_COMGR_LANGUAGE_HIP = 3,
  AMD_COMGR_LANGUAGE_LLVM_IR = 4,
  AMD_COMGR_LANGUAGE_LAST = 4,
} amd_comgr_language_t;

typedef enum amd_comgr_action_kind_s {
  AMD_COMGR_ACTION_SOURCE_TO_PREPROCESSOR = 0,
  AMD_COMGR_ACTION_ADD_PRECOMPILED_HEADERS = 1,
  AMD_COMGR_ACTION_COMPILE_SOURCE_TO_BC = 2,
  AMD_COMGR_ACTION_LINK_BC_TO_BC = 3,
  AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE = 4,
  AMD_COMGR_ACTION_CODEGEN_BC_TO_ASSEMBLY = 5,
  AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_RELOCATABLE = 6,
  AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE = 7,
  AMD_COMGR_ACTION_ASSEMBLE_SOURCE_TO_RELOCATABLE = 8,
  AMD_COMGR_ACTION_DISASSEMBLE_RELOCATABLE_TO_SOURCE = 9, /* Refused */
  AMD_COMGR_ACTION_DISASSEMBLE_EXECUTABLE_TO_SOURCE = 10, /* Refused */
  AMD_COMGR_ACTION_DISASSEMBLE_BYTES_TO_SOURCE = 11,      /* Refused */
  AMD_COMGR_ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC = 12,
  AMD_COMGR_ACTION_COMPILE_SOURCE_TO_RELOCATABLE = 13,
  AMD_COMGR_ACTION_COMPILE_SOURCE_TO_EXECUTABLE = 14,
  AMD_COMGR_ACTION_UNBUNDLE = 15,
  AMD_COMGR_ACTION_COMPILE_SPIRV_TO_RELOCATABLE = 16, /* Refused */
  AMD_COMGR_ACTION_UNPACKAGE = 17,
  AMD_COMGR_ACTION_TRANSLATE_SPIRV_TO_BC = 19,   /* Refused */
  AMD_COMGR_ACTION_COMPILE_SOURCE_TO_SPIRV = 20, /* Refused */
  AMD_COMGR_ACTION_LAST = 20,
} amd_comgr_action_kind_t;

typedef struct amd_comgr_target_id_s {
  const char *triple;
  const char *arch;
} amd_comgr_target_id_t;

typedef struct amd_comgr_hotswap_rewrite_options_s {
  size_t size;
  uint64_t flags;
} amd_comgr_hotswap_rewrite_options_t;

#endif
#endif
