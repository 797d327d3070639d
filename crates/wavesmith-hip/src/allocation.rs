//! One piece of memory that kernels may use.

use crate::{abi::Address, pools::Pool};
use std::{
    ops::Range,
    sync::{Arc, Mutex},
};
use wavesmith_runtime::arena::Mapping;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Device,
    Pinned,
    /// The program's own, after `hipHostRegister`.
    Registered,
    Managed,
    /// A `__managed__` variable.
    ManagedVariable,
    /// A `__device__` or `__constant__` variable, which is part of its code object's memory.
    Variable,
}

impl Kind {
    pub fn is_on_device(self) -> bool {
        matches!(self, Self::Device | Self::Variable)
    }

    pub fn is_managed(self) -> bool {
        matches!(self, Self::Managed | Self::ManagedVariable)
    }

    pub fn is_variable(self) -> bool {
        matches!(self, Self::Variable | Self::ManagedVariable)
    }
}

pub struct Allocation {
    pub addresses: Range<Address>,
    pub kind: Kind,
    pub flags: u32,
    /// What reports call it.
    pub name: String,
    pub mapping: Option<Arc<Mapping>>,
    pub pool: Option<Arc<Pool>>,
    /// The latest last.
    pub advice: Mutex<Vec<Advice>>,
}

/// The value that one `hipMemRangeAttribute` was given for some bytes. It is only ever read back.
pub struct Advice {
    pub addresses: Range<Address>,
    pub attribute: u32,
    pub value: i32,
}

impl Allocation {
    pub fn new(addresses: Range<Address>, kind: Kind, name: String) -> Self {
        Self { addresses, kind, flags: 0, name, mapping: None, pool: None, advice: Mutex::default() }
    }

    pub fn address(&self) -> Address {
        self.addresses.start
    }

    pub fn size(&self) -> u64 {
        self.addresses.end - self.addresses.start
    }
}
