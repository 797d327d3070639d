//! Checks that a launch's arguments are of the kinds that its kernel takes.

use super::{Argument, Given, Launch};
use crate::{
    load::LoadedKernel,
    memory::{LARGEST_REGION, Slot},
    words::counted,
};
use std::{fmt, ops::Range};
use wavesmith_object::{ArgumentKind, Kernel};

/// Real kernels have a few kilobytes of arguments at most.
const MOST_BYTES: u32 = 16 << 20;

/// What a parameter takes, or what was given for it.
#[derive(PartialEq, Eq)]
enum Kind {
    Value {
        bytes: u64,
    },
    Buffer,
    /// No parameter takes this.
    OversizedBuffer,
    Local,
    Image,
    Sampler,
}

impl Kind {
    fn of(given: &Given) -> Self {
        let buffer = |bytes: &[u8]| {
            if bytes.len() as u64 <= LARGEST_REGION { Self::Buffer } else { Self::OversizedBuffer }
        };
        match given {
            Given::Value(bytes) => Self::Value { bytes: bytes.len() as u64 },
            Given::Buffer(bytes) => buffer(bytes),
            Given::ReadOnly(bytes) => buffer(bytes),
            Given::Pointer(_) => Self::Buffer,
            Given::Local(_) => Self::Local,
            Given::Image(..) => Self::Image,
            Given::Sampler(_) => Self::Sampler,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value { bytes } => write!(f, "a value of {}", counted(*bytes, "byte")),
            Self::Buffer => f.write_str("a buffer"),
            Self::OversizedBuffer => write!(f, "a buffer of over {} GiB", LARGEST_REGION >> 30),
            Self::Local => f.write_str("a size of local memory"),
            Self::Image => f.write_str("an image"),
            Self::Sampler => f.write_str("a sampler"),
        }
    }
}

/// `argument 1 (global float* x)`.
pub fn describe_argument(kernel: &Kernel, index: usize) -> String {
    let known =
        kernel.explicit_arguments().nth(index).filter(|it| it.name.is_some() || it.type_name.is_some());
    format!(
        "argument {index}{}",
        known.map(|parameter| format!(" ({})", parameter.declaration())).unwrap_or_default()
    )
}

/// The error continues the words "kernel 'name'".
pub fn check(kernel: &Kernel, launch: &Launch) -> Result<(), String> {
    let (wanted, arguments) = (kernel.explicit_arguments().count(), &launch.arguments);
    if wanted != arguments.len() && launch.packed.is_none() {
        return Err(format!("takes {}, not {}", counted(wanted as u64, "argument"), arguments.len()));
    }
    if kernel.kernarg_size > MOST_BYTES || wanted > Slot::ARGUMENTS {
        return Err(format!("has too many arguments: {wanted}, in {} bytes", kernel.kernarg_size));
    }
    for (index, (parameter, Argument(given))) in kernel.explicit_arguments().zip(arguments).enumerate() {
        let given = Kind::of(given);
        let argument = || describe_argument(kernel, index);
        let wanted = match &parameter.kind {
            ArgumentKind::ByValue => Kind::Value { bytes: parameter.size.into() },
            ArgumentKind::GlobalBuffer => Kind::Buffer,
            ArgumentKind::DynamicSharedPointer => Kind::Local,
            ArgumentKind::Image => Kind::Image,
            ArgumentKind::Sampler => Kind::Sampler,
            other => {
                return Err(format!(
                    "has {} of the kind '{}', which is not emulated",
                    argument(),
                    other.name()
                ));
            }
        };
        if given != wanted {
            return Err(format!("takes {wanted} as {}, not {given}", argument()));
        }
    }
    Ok(())
}

/// Where the `local` arguments go, after the kernel's own LDS, and the size of it all.
pub fn place_locals(kernel: &LoadedKernel, launch: &Launch) -> (Vec<(usize, Range<u32>)>, u64) {
    let mut end = u64::from(kernel.descriptor.group_segment_size) + u64::from(launch.dynamic_lds);
    let mut locals = Vec::new();
    for (index, (parameter, argument)) in
        kernel.metadata.explicit_arguments().zip(&launch.arguments).enumerate()
    {
        if let Given::Local(size) = argument.0 {
            let start = end.next_multiple_of(parameter.pointee_align.unwrap_or(0).max(16).into());
            end = start + u64::from(size);
            locals.push((index, start as u32..end as u32));
        }
    }
    (locals, end)
}
