//! Gives the entry points their C names and ELF version nodes.
//!
//! rustc exports `#[no_mangle]` functions without a version, so each name is a jump written in assembly.

/// Makes the calling `cdylib` a comgr of this major version, with the functions that both majors have.
#[macro_export]
macro_rules! library {
    ($major:literal) => {
        #[used]
        #[unsafe(link_section = ".init_array")]
        static ON_LOAD: extern "C" fn() = $crate::entry::on_load::<$major>;

        $crate::export! {
            "amd_comgr_1.8": get_version, status_string, create_data, release_data, get_data_kind, set_data,
                get_data, set_data_name, get_data_name, get_data_metadata, create_data_set, destroy_data_set,
                data_set_add, data_set_remove, action_data_count, action_data_get_data, create_action_info,
                destroy_action_info, do_action, action_info_set_language, action_info_get_language,
                action_info_set_logging, action_info_get_logging, action_info_set_working_directory_path,
                action_info_get_working_directory_path, action_info_set_option_list,
                action_info_get_option_list_count, action_info_get_option_list_item, destroy_metadata,
                get_metadata_kind, get_metadata_string, get_metadata_map_size, get_metadata_list_size,
                iterate_map_metadata, metadata_lookup, index_list_metadata, iterate_symbols, symbol_lookup,
                symbol_get_info, destroy_disassembly_info, disassemble_instruction;
            "amd_comgr_2.0": action_info_set_isa_name, action_info_get_isa_name, create_disassembly_info,
                get_data_isa_name, get_isa_count, get_isa_name, get_isa_metadata;
            "amd_comgr_2.2": demangle_symbol_name;
            "amd_comgr_2.3": set_data_from_file_slice, lookup_code_object;
            "amd_comgr_2.4": create_symbolizer_info, destroy_symbolizer_info, symbolize;
            "amd_comgr_2.5": populate_mangled_names, get_mangled_name;
            "amd_comgr_2.6": populate_name_expression_map, map_name_expression_to_symbol_name;
            "amd_comgr_2.7": map_elf_virtual_address_to_code_object_offset;
            "amd_comgr_2.8": action_info_set_bundle_entry_ids, action_info_get_bundle_entry_id_count,
                action_info_get_bundle_entry_id;
        }
    };
}

/// Exports entry points: `"node": name, name;`.
#[macro_export]
macro_rules! export {
    ($($node:literal: $($name:ident),+;)+) => {
        $($($crate::export!(@symbol concat!("@@", $node), $name);)+)+
    };
    (@symbol $version:expr, $name:ident) => {
        ::core::arch::global_asm!(
            concat!(".globl \"amd_comgr_", stringify!($name), $version, "\""),
            concat!(".type \"amd_comgr_", stringify!($name), $version, "\", %function"),
            ".p2align 2",
            concat!("\"amd_comgr_", stringify!($name), $version, "\":"),
            $crate::jump!(),
            entry = sym $crate::entry::$name,
        );
    };
}
