//! Address spaces, and the ways in which memory is accessed and ordered.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Generic,
    Global,
    Constant,
    Local,
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

impl Ordering {
    pub fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcquireRelease | Self::Sequential)
    }

    pub fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcquireRelease | Self::Sequential)
    }
}

/// The work-items with which an atomic or a fence synchronises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scope {
    Wave,
    Group,
    Agent,
    System,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fence {
    pub ordering: Ordering,
    pub scope: Scope,
    /// If not, it orders only LDS.
    pub orders_global: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MemoryAccess {
    /// In bytes, and 128 at most.
    pub align: u8,
    pub is_volatile: bool,
    pub is_non_temporal: bool,
    /// Nothing writes the memory while the kernel runs.
    pub is_invariant: bool,
    pub atomic: Option<(Ordering, Scope)>,
    /// The IR says that the memory is not fine-grained, so floating-point atomics work on it.
    pub is_coarse_grained: bool,
    /// The IR says that the memory is on this GPU.
    pub is_on_device: bool,
    /// A floating-point atomic may flush denormals.
    pub may_flush: bool,
}

impl MemoryAccess {
    /// Whether it may be split, merged, repeated or dropped.
    pub fn is_plain(self) -> bool {
        !self.is_volatile && self.atomic.is_none()
    }

    /// The access of the part that starts `offset` bytes in.
    pub fn at(self, offset: u32) -> Self {
        Self { align: 1 << (u32::from(self.align) | offset | 128).trailing_zeros(), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOperation {
    Exchange,
    /// Its operands are the new value, and then the expected one.
    CompareExchange,
    Add,
    Subtract,
    And,
    Nand,
    Or,
    Xor,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    Increment,
    Decrement,
    FloatAdd,
    FloatSubtract,
    FloatMin,
    FloatMax,
}
