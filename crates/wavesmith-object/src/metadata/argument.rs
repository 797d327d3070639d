use super::view::{Key, View};
use crate::Result;

/// One argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Argument {
    /// The name in the source, if the compiler kept it.
    pub name: Option<String>,
    /// The type in the source, if the compiler kept it.
    pub type_name: Option<String>,
    /// Where it is among the kernel's arguments, in bytes.
    pub offset: u32,
    /// The size in bytes.
    pub size: u32,
    /// How it is passed.
    pub kind: ArgumentKind,
    /// What a pointer points into, such as `global` or `local`.
    pub address_space: Option<String>,
    /// The alignment of the LDS that a `local` pointer asks for.
    pub pointee_align: Option<u32>,
    /// How the source says an image or pipe is used, such as `read_only`.
    pub access: Option<String>,
    /// How the code really uses the memory, where the compiler could tell.
    pub actual_access: Option<String>,
    /// Whether it points to `const`.
    pub is_const: bool,
    /// Whether it is `restrict`.
    pub is_restrict: bool,
    /// Whether it points to `volatile`.
    pub is_volatile: bool,
}

/// An argument's `.value_kind`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ArgumentKind {
    ByValue,
    GlobalBuffer,
    DynamicSharedPointer,
    Sampler,
    Image,
    Pipe,
    Queue,
    /// The runtime fills it in.
    Hidden(Hidden),
    /// A kind that Wavesmith does not know.
    Other(String),
}

/// An argument that the runtime fills in. `None` marks an unused slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Hidden {
    None,
    BlockCountX,
    BlockCountY,
    BlockCountZ,
    GroupSizeX,
    GroupSizeY,
    GroupSizeZ,
    RemainderX,
    RemainderY,
    RemainderZ,
    GlobalOffsetX,
    GlobalOffsetY,
    GlobalOffsetZ,
    GridDims,
    PrintfBuffer,
    HostcallBuffer,
    MultigridSyncArg,
    HeapV1,
    DefaultQueue,
    CompletionAction,
    DynamicLdsSize,
    PrivateBase,
    SharedBase,
    QueuePtr,
}

static KINDS: [(&str, ArgumentKind); 31] = [
    ("by_value", ArgumentKind::ByValue),
    ("global_buffer", ArgumentKind::GlobalBuffer),
    ("dynamic_shared_pointer", ArgumentKind::DynamicSharedPointer),
    ("sampler", ArgumentKind::Sampler),
    ("image", ArgumentKind::Image),
    ("pipe", ArgumentKind::Pipe),
    ("queue", ArgumentKind::Queue),
    ("hidden_none", ArgumentKind::Hidden(Hidden::None)),
    ("hidden_block_count_x", ArgumentKind::Hidden(Hidden::BlockCountX)),
    ("hidden_block_count_y", ArgumentKind::Hidden(Hidden::BlockCountY)),
    ("hidden_block_count_z", ArgumentKind::Hidden(Hidden::BlockCountZ)),
    ("hidden_group_size_x", ArgumentKind::Hidden(Hidden::GroupSizeX)),
    ("hidden_group_size_y", ArgumentKind::Hidden(Hidden::GroupSizeY)),
    ("hidden_group_size_z", ArgumentKind::Hidden(Hidden::GroupSizeZ)),
    ("hidden_remainder_x", ArgumentKind::Hidden(Hidden::RemainderX)),
    ("hidden_remainder_y", ArgumentKind::Hidden(Hidden::RemainderY)),
    ("hidden_remainder_z", ArgumentKind::Hidden(Hidden::RemainderZ)),
    ("hidden_global_offset_x", ArgumentKind::Hidden(Hidden::GlobalOffsetX)),
    ("hidden_global_offset_y", ArgumentKind::Hidden(Hidden::GlobalOffsetY)),
    ("hidden_global_offset_z", ArgumentKind::Hidden(Hidden::GlobalOffsetZ)),
    ("hidden_grid_dims", ArgumentKind::Hidden(Hidden::GridDims)),
    ("hidden_printf_buffer", ArgumentKind::Hidden(Hidden::PrintfBuffer)),
    ("hidden_hostcall_buffer", ArgumentKind::Hidden(Hidden::HostcallBuffer)),
    ("hidden_multigrid_sync_arg", ArgumentKind::Hidden(Hidden::MultigridSyncArg)),
    ("hidden_heap_v1", ArgumentKind::Hidden(Hidden::HeapV1)),
    ("hidden_default_queue", ArgumentKind::Hidden(Hidden::DefaultQueue)),
    ("hidden_completion_action", ArgumentKind::Hidden(Hidden::CompletionAction)),
    ("hidden_dynamic_lds_size", ArgumentKind::Hidden(Hidden::DynamicLdsSize)),
    ("hidden_private_base", ArgumentKind::Hidden(Hidden::PrivateBase)),
    ("hidden_shared_base", ArgumentKind::Hidden(Hidden::SharedBase)),
    ("hidden_queue_ptr", ArgumentKind::Hidden(Hidden::QueuePtr)),
];

impl ArgumentKind {
    fn from_name(name: &str) -> Self {
        let known = KINDS.iter().find(|(known, _)| *known == name);
        known.map_or_else(|| Self::Other(name.into()), |(_, kind)| kind.clone())
    }

    /// The name in the metadata, such as `global_buffer`.
    pub fn name(&self) -> &str {
        match self {
            Self::Other(name) => name,
            _ => KINDS.iter().find(|(_, kind)| kind == self).map_or("", |(name, _)| name),
        }
    }

    /// Whether the runtime fills the argument in.
    pub fn is_hidden(&self) -> bool {
        matches!(self, Self::Hidden(_)) || matches!(self, Self::Other(name) if name.starts_with("hidden_"))
    }
}

impl Argument {
    /// The parameter much as the source declares it, such as `global const float* x`.
    pub fn declaration(&self) -> String {
        let mut words = Vec::new();
        let space = self.address_space.as_deref();
        words.extend(space.filter(|space| *space != "generic").map(String::from));
        if self.is_const && space != Some("constant") {
            words.push("const".into());
        }
        words.push(match (&self.type_name, &self.kind) {
            (Some(name), _) => name.clone(),
            (None, ArgumentKind::ByValue) => format!("{}-byte value", self.size),
            (None, ArgumentKind::GlobalBuffer | ArgumentKind::DynamicSharedPointer) => "pointer".into(),
            (None, kind) => kind.name().into(),
        });
        words.extend(self.name.clone());
        words.join(" ")
    }

    /// Whether it is an image that the kernel may write.
    pub fn is_written_image(&self) -> bool {
        self.kind == ArgumentKind::Image && self.access.as_deref() != Some("read_only")
    }

    /// `end` is where the previous argument ended: version 2 gives alignments in place of offsets.
    pub(super) fn read(map: View<'_>, end: &mut u32) -> Result<Self> {
        const SIZE: Key = Key(".size", "Size");
        const PLACE: Key = Key(".offset", "Align");
        let (size, place) = (map.require(SIZE, View::number)?, map.require(PLACE, View::number)?);
        let offset = if map.is_version_2 { end.checked_next_multiple_of(place.max(1)) } else { Some(place) };
        *end = offset
            .and_then(|offset| offset.checked_add(size))
            .ok_or_else(|| map.error(SIZE, "takes the arguments past 4 GiB"))?;
        let word =
            |key| Ok(map.str(key)?.map(|word| if map.is_version_2 { snake_case(word) } else { word.into() }));
        let kind = map.require(Key(".value_kind", "ValueKind"), View::str)?;
        Ok(Self {
            name: map.text(Key(".name", "Name"))?,
            type_name: map.text(Key(".type_name", "TypeName"))?,
            offset: *end - size,
            size,
            kind: if map.is_version_2 {
                ArgumentKind::from_name(&snake_case(kind))
            } else {
                ArgumentKind::from_name(kind)
            },
            address_space: word(Key(".address_space", "AddrSpaceQual"))?,
            pointee_align: map.number(Key(".pointee_align", "PointeeAlign"))?,
            access: word(Key(".access", "AccQual"))?.filter(|access| access != "default"),
            actual_access: word(Key(".actual_access", "ActualAccQual"))?,
            is_const: map.flag(Key(".is_const", "IsConst"))?,
            is_restrict: map.flag(Key(".is_restrict", "IsRestrict"))?,
            is_volatile: map.flag(Key(".is_volatile", "IsVolatile"))?,
        })
    }
}

/// Respells one of version 2's words as later versions do.
fn snake_case(word: &str) -> String {
    let mut respelled = String::new();
    for letter in word.replace("MultiGrid", "Multigrid").chars() {
        if letter.is_ascii_uppercase() && !respelled.is_empty() {
            respelled.push('_');
        }
        respelled.push(letter.to_ascii_lowercase());
    }
    respelled
}
