//! The structures that describe arrays and textures.

use super::structs::{Address, Handle};

/// `hipChannelFormatDesc`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(C)]
pub struct ChannelFormat {
    pub bits: [i32; 4],
    pub kind: u32,
}

/// A `hipArray_Format` and a number of channels, as the driver's structures have them.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct DriverFormat {
    pub format: u32,
    pub channels: u32,
}

/// `HIP_ARRAY_DESCRIPTOR`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PlaneDescription {
    pub size: [u64; 2],
    pub format: DriverFormat,
}

/// `HIP_ARRAY3D_DESCRIPTOR`. A size is in elements, and is zero if the array lacks that dimension.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ArrayDescription {
    pub size: [u64; 3],
    pub format: DriverFormat,
    pub flags: u32,
}

/// What a `hipArray_t` points to. HIP 5's headers show it to programs.
#[repr(C)]
pub struct ArrayHeader {
    pub data: Address,
    pub channel_format: ChannelFormat,
    pub kind: u32,
    pub size: [u32; 3],
    pub format: DriverFormat,
    pub unused: [u32; 2],
}

/// `hipResourceType`.
pub mod resource_type {
    pub const ARRAY: u32 = 0;
    pub const MIPMAPPED_ARRAY: u32 = 1;
    pub const LINEAR: u32 = 2;
    pub const PITCHED: u32 = 3;
}

/// `hipResourceDesc`, or with a [`DriverFormat`] the start of `HIP_RESOURCE_DESC`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Resource<Format = ChannelFormat> {
    pub kind: u32,
    /// An array's handle, or the address of the first element.
    pub place: Address,
    pub format: Format,
    /// In elements, but in bytes for linear memory.
    pub width: u64,
    pub height: u64,
    pub pitch: u64,
}

impl<Format> Resource<Format> {
    pub fn array(&self) -> Handle {
        self.place as Handle
    }

    pub fn with_format<Other>(self, format: Other) -> Resource<Other> {
        let Self { kind, place, width, height, pitch, .. } = self;
        Resource { kind, place, format, width, height, pitch }
    }
}

/// `HIP_RESOURCE_DESC`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct DriverResource {
    pub resource: Resource<DriverFormat>,
    pub reserved: [u32; 22],
    pub flags: u32,
}

/// `hipResourceViewDesc`, which is also the start of `HIP_RESOURCE_VIEW_DESC`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ResourceView {
    pub format: u32,
    pub size: [u64; 3],
    pub levels: [u32; 2],
    pub layers: [u32; 2],
}

/// What every description of a texture says of mip levels, in this order.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct LevelSampling {
    pub anisotropy: u32,
    pub filter: u32,
    pub bias: f32,
    pub clamp: [f32; 2],
}

/// `hipTextureDesc`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Sampling {
    pub addressing: [u32; 3],
    pub filter: u32,
    /// Whether integers are read as fractions of their range.
    pub read_mode: u32,
    pub is_srgb: u32,
    pub border: [f32; 4],
    pub is_normalized: u32,
    pub levels: LevelSampling,
}

impl Sampling {
    const READ_AS_INTEGER: u32 = 1;
    const NORMALIZED: u32 = 2;
    const SRGB: u32 = 0x10;

    /// The driver's `HIP_TRSF_*`.
    pub fn flags(self) -> u32 {
        let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
        flag(self.read_mode == 0, Self::READ_AS_INTEGER)
            | flag(self.is_normalized != 0, Self::NORMALIZED)
            | flag(self.is_srgb != 0, Self::SRGB)
    }

    pub fn with_flags(self, flags: u32) -> Self {
        Self {
            read_mode: (flags & Self::READ_AS_INTEGER == 0).into(),
            is_normalized: (flags & Self::NORMALIZED != 0).into(),
            is_srgb: (flags & Self::SRGB != 0).into(),
            ..self
        }
    }
}

/// `HIP_TEXTURE_DESC`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct DriverSampling {
    addressing: [u32; 3],
    filter: u32,
    flags: u32,
    levels: LevelSampling,
    border: [f32; 4],
    reserved: [i32; 12],
}

impl From<DriverSampling> for Sampling {
    fn from(DriverSampling { addressing, filter, flags, levels, border, .. }: DriverSampling) -> Self {
        Self { addressing, filter, border, levels, ..Self::default() }.with_flags(flags)
    }
}

impl From<Sampling> for DriverSampling {
    fn from(sampling: Sampling) -> Self {
        let Sampling { addressing, filter, border, levels, .. } = sampling;
        Self { addressing, filter, flags: sampling.flags(), levels, border, reserved: [0; 12] }
    }
}

/// `textureReference`. The host has one, and kernels read a copy of it in a variable.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct TextureReference {
    pub is_normalized: u32,
    pub read_mode: u32,
    pub filter: u32,
    pub addressing: [u32; 3],
    pub channel_format: ChannelFormat,
    pub is_srgb: u32,
    pub levels: LevelSampling,
    pub object: Address,
    pub channels: u32,
    pub format: u32,
}

impl TextureReference {
    pub fn sampling(self) -> Sampling {
        let Self { is_normalized, read_mode, filter, addressing, is_srgb, levels, .. } = self;
        Sampling { addressing, filter, read_mode, is_srgb, border: [0.0; 4], is_normalized, levels }
    }
}
