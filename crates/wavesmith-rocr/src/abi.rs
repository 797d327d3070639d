//! The types of HSA's C interface.

use crate::status::{Error, Result, Status, result_of};
use bytemuck::NoUninit;
use wavesmith_runtime::NullPointer;

pub type Pointer<T> = wavesmith_runtime::Pointer<T, Error>;
pub type Text = wavesmith_runtime::Text<Error>;
pub type Address = u64;
/// Each kind of handle is a struct of one such number, which is passed as the number is.
pub type Handle = u64;
/// What the program passes along to its own callbacks.
pub type UserData = usize;
pub type Visitor = Option<extern "C" fn(Handle, UserData) -> Status>;

impl NullPointer for Error {
    const ERROR: Self = Self::INVALID_ARGUMENT;
}

pub fn visit(handles: impl IntoIterator<Item = Handle>, visitor: Visitor, data: UserData) -> Result {
    let visitor = visitor.ok_or(Error::INVALID_ARGUMENT)?;
    handles.into_iter().try_for_each(|handle| result_of(visitor(handle, data)))
}

/// The value of an attribute. Each has a type of its own.
pub struct Answer(Vec<u8>);

impl Answer {
    pub fn of(value: impl NoUninit) -> Self {
        Self(bytemuck::bytes_of(&value).into())
    }

    /// With no NUL, since the program has asked for its length.
    pub fn text(text: &str) -> Self {
        Self(text.into())
    }

    pub fn padded(text: &str, size: usize) -> Self {
        Self(text.bytes().take(size - 1).chain(std::iter::repeat(0)).take(size).collect())
    }
}

/// `None` stands for an attribute that is not known.
pub fn give(answer: Option<Answer>, to: Pointer<u8>) -> Result {
    to.required()?.write_many(&answer.ok_or(Error::INVALID_ARGUMENT)?.0)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Agent {
    Cpu = 0x100,
    Gpu,
}

impl Agent {
    pub const ALL: [Self; 2] = [Self::Cpu, Self::Gpu];

    pub fn from_handle(handle: Handle) -> Result<Self> {
        Self::ALL.into_iter().find(|agent| agent.handle() == handle).ok_or(Error::INVALID_AGENT)
    }

    pub fn handle(self) -> Handle {
        self as Handle
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct PitchedPointer {
    pub base: Address,
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

impl PitchedPointer {
    /// For a single row.
    pub fn new(base: Address) -> Self {
        Self { base, row_pitch: 0, slice_pitch: 0 }
    }

    pub fn at(self, [byte, row, slice]: [u64; 3]) -> Address {
        let offsets = [byte, row.wrapping_mul(self.row_pitch), slice.wrapping_mul(self.slice_pitch)];
        offsets.into_iter().fold(self.base, u64::wrapping_add)
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ImageDescription {
    pub geometry: u32,
    pub width: u64,
    pub height: u64,
    pub depth: u64,
    pub layers: u64,
    pub channel_type: u32,
    pub channel_order: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ImageRegion {
    pub offset: [u32; 3],
    pub range: [u32; 3],
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct SamplerDescription {
    pub coordinates: u32,
    pub filter: u32,
    pub addressing: [u32; 3],
}

#[derive(Clone, Copy, Default, NoUninit)]
#[repr(C)]
pub struct PointerInfo {
    /// How much of this struct the program has.
    pub size: u32,
    pub kind: u32,
    pub agent_base: Address,
    pub host_base: Address,
    pub bytes: u64,
    pub user_data: u64,
    pub owner: Handle,
    pub flags: u32,
    pub is_registered: u32,
}
