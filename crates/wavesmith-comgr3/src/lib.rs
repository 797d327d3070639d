//! `libamd_comgr.so.3`, with the interface of comgr 3.6.
#![allow(unsafe_code)]

wavesmith_comgr::library!(3);
wavesmith_comgr::export! {
    "amd_comgr_2.9": action_info_set_device_lib_linking;
    "amd_comgr_3.1": action_info_set_vfs;
    "amd_comgr_3.2": hotswap_rewrite;
    "amd_comgr_3.3": action_info_set_block_sizes, action_info_get_block_sizes_count, action_info_get_block_sizes;
    "amd_comgr_3.4": hotswap_rewrite_with_options;
    "amd_comgr_3.5": action_info_set_package_entry_ids, action_info_get_package_entry_id_count,
        action_info_get_package_entry_id;
    "amd_comgr_3.6": get_cache_identifier;
}
// Some of AMD's releases spell this node without the underscore, and programs linked to them ask for that.
wavesmith_comgr::export!(@symbol "@amd_comgr3.1", action_info_set_vfs);
