# Defines the target `amd_comgr`: Wavesmith's library of the major version that was asked for, or else 3.
get_filename_component(AMD_COMGR_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET amd_comgr)
  add_library(amd_comgr SHARED IMPORTED)
  set_target_properties(amd_comgr PROPERTIES
    IMPORTED_LOCATION "${AMD_COMGR_PREFIX}/lib/libamd_comgr.so.${amd_comgr_VERSION_MAJOR}"
    IMPORTED_SONAME "libamd_comgr.so.${amd_comgr_VERSION_MAJOR}"
    INTERFACE_COMPILE_DEFINITIONS "AMD_COMGR_INTERFACE_VERSION_MAJOR=${amd_comgr_VERSION_MAJOR}"
    INTERFACE_INCLUDE_DIRECTORIES "${AMD_COMGR_PREFIX}/include")
endif()
