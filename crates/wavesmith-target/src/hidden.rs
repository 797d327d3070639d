use crate::CodeObjectVersion;

/// A place in the block of arguments that a runtime adds after a kernel's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HiddenArgument {
    /// The metadata's name for it, such as `hidden_printf_buffer`.
    pub name: &'static str,
    /// The distance from the start of the block.
    pub offset: u32,
    /// The size in bytes.
    pub size: u32,
}

/// The name, the size, the offset in version 4 if it exists there, and the offset in later versions.
const LAYOUT: &[(&str, u32, Option<u32>, u32)] = &[
    ("hidden_block_count_x", 4, None, 0),
    ("hidden_block_count_y", 4, None, 4),
    ("hidden_block_count_z", 4, None, 8),
    ("hidden_group_size_x", 2, None, 12),
    ("hidden_group_size_y", 2, None, 14),
    ("hidden_group_size_z", 2, None, 16),
    ("hidden_remainder_x", 2, None, 18),
    ("hidden_remainder_y", 2, None, 20),
    ("hidden_remainder_z", 2, None, 22),
    ("hidden_global_offset_x", 8, Some(0), 40),
    ("hidden_global_offset_y", 8, Some(8), 48),
    ("hidden_global_offset_z", 8, Some(16), 56),
    ("hidden_grid_dims", 2, None, 64),
    ("hidden_printf_buffer", 8, Some(24), 72),
    ("hidden_hostcall_buffer", 8, Some(24), 80),
    ("hidden_multigrid_sync_arg", 8, Some(48), 88),
    ("hidden_heap_v1", 8, None, 96),
    ("hidden_default_queue", 8, Some(32), 104),
    ("hidden_completion_action", 8, Some(40), 112),
    ("hidden_dynamic_lds_size", 4, None, 120),
    ("hidden_private_base", 4, None, 192),
    ("hidden_shared_base", 4, None, 196),
    ("hidden_queue_ptr", 8, None, 200),
];

impl CodeObjectVersion {
    /// Where the hidden arguments start, after explicit ones of this size.
    pub fn hidden_arguments_start(self, explicit_size: u32) -> u64 {
        u64::from(explicit_size).next_multiple_of(8)
    }

    /// The size of the block of hidden arguments.
    pub fn hidden_arguments_size(self) -> u32 {
        if self == Self::V4 { 56 } else { 256 }
    }

    /// Every hidden argument of this version. In version 4, printf and hostcall share one place.
    pub fn hidden_arguments(self) -> impl Iterator<Item = HiddenArgument> {
        LAYOUT.iter().filter_map(move |&(name, size, in_version_4, later)| {
            Some(HiddenArgument { name, size, offset: if self == Self::V4 { in_version_4? } else { later } })
        })
    }
}
