//! What a caller asks to have run.

use crate::image::{ImageShape, Sampler};
use bytemuck::{NoUninit, Pod};

/// A kernel, the shape of its grid, and its arguments.
#[derive(Debug, Default)]
#[must_use]
pub struct Launch<'a> {
    pub(crate) kernel: Option<String>,
    pub(crate) grid: Option<Extent>,
    pub(crate) block: Vec<u32>,
    pub(crate) offset: Vec<u64>,
    pub(crate) dynamic_lds: u32,
    pub(crate) arguments: Vec<Argument<'a>>,
    /// The arguments as they lie in memory, in place of `arguments`.
    pub(crate) packed: Option<&'a [u8]>,
    /// Whether a runtime has written the hidden arguments and the places of `local` ones into `packed`.
    pub(crate) is_from_queue: bool,
    /// Whether all work-groups are in flight at once, and can meet at a barrier.
    pub(crate) is_cooperative: bool,
}

#[derive(Debug)]
pub(crate) enum Extent {
    Groups(Vec<u32>),
    Items(Vec<u32>),
}

impl<'a> Launch<'a> {
    /// One work-group of one work-item of the module's only kernel, without arguments.
    pub fn new() -> Self {
        Self::default()
    }

    /// The kernel, by its symbol or by its name in the source.
    pub fn kernel(self, name: impl Into<String>) -> Self {
        Self { kernel: Some(name.into()), ..self }
    }

    /// The number of work-groups in one, two or three dimensions.
    pub fn grid(self, groups: impl AsRef<[u32]>) -> Self {
        Self { grid: Some(Extent::Groups(groups.as_ref().into())), ..self }
    }

    /// The number of work-items, in place of [`Self::grid`]. The last work-groups may be partial.
    pub fn global(self, items: impl AsRef<[u32]>) -> Self {
        Self { grid: Some(Extent::Items(items.as_ref().into())), ..self }
    }

    /// The work-items in each work-group. Left out, it is what the kernel requires, or else 1.
    pub fn block(self, items: impl AsRef<[u32]>) -> Self {
        Self { block: items.as_ref().into(), ..self }
    }

    /// OpenCL's global offset: the ID of the first work-item.
    pub fn global_offset(self, offset: impl AsRef<[u64]>) -> Self {
        Self { offset: offset.as_ref().into(), ..self }
    }

    /// The bytes behind HIP's `extern __shared__`.
    pub fn dynamic_lds(self, bytes: u32) -> Self {
        Self { dynamic_lds: bytes, ..self }
    }

    /// Adds the next argument.
    pub fn arg(self, argument: Argument<'a>) -> Self {
        self.args([argument])
    }

    /// Adds the next arguments.
    pub fn args(mut self, arguments: impl IntoIterator<Item = Argument<'a>>) -> Self {
        self.arguments.extend(arguments);
        self
    }
}

/// One argument of a kernel.
#[derive(Debug)]
pub struct Argument<'a>(pub(crate) Given<'a>);

#[derive(Debug)]
pub(crate) enum Given<'a> {
    Value(Vec<u8>),
    Buffer(&'a mut [u8]),
    ReadOnly(&'a [u8]),
    Pointer(u64),
    Local(u32),
    Image(ImageShape, Pixels<'a>),
    Sampler(Sampler),
}

#[derive(Debug)]
pub(crate) enum Pixels<'a> {
    Writable(&'a mut [u8]),
    ReadOnly(&'a [u8]),
}

impl Pixels<'_> {
    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::Writable(bytes) => bytes,
            Self::ReadOnly(bytes) => bytes,
        }
    }
}

impl<'a> Argument<'a> {
    /// A number, or an array for a vector.
    pub fn value<T: NoUninit>(value: T) -> Self {
        Self::bytes(bytemuck::bytes_of(&value))
    }

    /// A value of any type, such as a structure, as its bytes.
    pub fn bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self(Given::Value(bytes.into()))
    }

    /// A buffer that the kernel reads and writes in place. After a fault it holds what was written so far.
    pub fn buffer<T: Pod>(elements: &'a mut [T]) -> Self {
        Self(Given::Buffer(bytemuck::cast_slice_mut(elements)))
    }

    /// A buffer that it is a fault to write.
    pub fn read_only<T: NoUninit>(elements: &'a [T]) -> Self {
        Self(Given::ReadOnly(bytemuck::cast_slice(elements)))
    }

    /// An OpenCL image. `pixels` has its rows without gaps, and receives what the kernel writes, even after a fault.
    pub fn image<T: Pod>(shape: ImageShape, pixels: &'a mut [T]) -> Self {
        Self(Given::Image(shape, Pixels::Writable(bytemuck::cast_slice_mut(pixels))))
    }

    /// The same, for a `read_only` parameter.
    pub fn read_only_image<T: NoUninit>(shape: ImageShape, pixels: &'a [T]) -> Self {
        Self(Given::Image(shape, Pixels::ReadOnly(bytemuck::cast_slice(pixels))))
    }

    /// An OpenCL `sampler_t`.
    pub fn sampler(sampler: Sampler) -> Self {
        Self(Given::Sampler(sampler))
    }

    /// An address from [`Module::allocate`](crate::Module::allocate) or of a variable, or 0 for null.
    pub fn pointer(address: u64) -> Self {
        Self(Given::Pointer(address))
    }

    /// So many bytes of LDS, for an OpenCL `local` pointer.
    pub fn local(bytes: u32) -> Self {
        Self(Given::Local(bytes))
    }
}
