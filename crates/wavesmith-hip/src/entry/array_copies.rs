//! The copies that are only for arrays. Their positions and widths are in bytes.

use super::{
    arrays::find_array,
    call::call,
    copies::{transfer_later, transfer_now},
};
use crate::{
    abi::{Address, BY_ADDRESSES, CopyParameters, CopySide, Extent, Handle},
    array_copy::Unit,
    error::{Error, Result, Status, require, valid},
    runtime::Runtime,
    streams::{NULL_STREAM, PER_THREAD_STREAM},
    transfer::{Transfer, flat},
};

#[derive(Clone, Copy)]
enum Side {
    /// With the byte and the row where the copy starts.
    Array(Handle, [u64; 2]),
    /// With its pitch.
    Memory(Address, u64),
}

fn copy_2d(
    runtime: &Runtime,
    sides: [Side; 2],
    [width, height]: [u64; 2],
    kind: u32,
    function: &'static str,
) -> Result<Transfer> {
    let [to, from] = sides.map(|side| match side {
        Side::Array(array, [x, y]) => require(array != 0, Error::InvalidHandle).map(|()| CopySide {
            array,
            position: Extent([x, y, 0]),
            ..CopySide::default()
        }),
        Side::Memory(address, pitch) => valid(address != 0).map(|()| flat(address, pitch, [width, height])),
    });
    let parameters = CopyParameters { from: from?, to: to?, extent: Extent([width, height, 1]), kind };
    runtime.copy(parameters, Unit::Bytes, function)
}

/// Each function has the arguments from which its sides, its width and its height follow.
macro_rules! copies_2d {
    ($($now:ident, $later:ident, $own_now:ident ($($name:ident: $type:ty),+) => $sides:expr;)+) => {$(
        pub extern "C" fn $now($($name: $type,)+ width: u64, height: u64, kind: u32) -> Status {
            transfer_now(NULL_STREAM, |runtime| copy_2d(runtime, $sides, [width, height], kind, stringify!($now)))
        }

        pub extern "C" fn $own_now($($name: $type,)+ width: u64, height: u64, kind: u32) -> Status {
            transfer_now(PER_THREAD_STREAM, |runtime| copy_2d(runtime, $sides, [width, height], kind, stringify!($now)))
        }

        pub extern "C" fn $later($($name: $type,)+ width: u64, height: u64, kind: u32, stream: Handle) -> Status {
            transfer_later(stream, |runtime| copy_2d(runtime, $sides, [width, height], kind, stringify!($later)))
        }
    )+};
}

copies_2d! {
    hipMemcpy2DToArray, hipMemcpy2DToArrayAsync, hipMemcpy2DToArray_spt
        (to: Handle, x: u64, y: u64, from: Address, pitch: u64) => [Side::Array(to, [x, y]), Side::Memory(from, pitch)];
    hipMemcpy2DFromArray, hipMemcpy2DFromArrayAsync, hipMemcpy2DFromArray_spt
        (to: Address, pitch: u64, from: Handle, x: u64, y: u64) => [Side::Memory(to, pitch), Side::Array(from, [x, y])];
}

pub extern "C" fn hipMemcpy2DArrayToArray(
    to: Handle,
    to_x: u64,
    to_y: u64,
    from: Handle,
    from_x: u64,
    from_y: u64,
    width: u64,
    height: u64,
    kind: u32,
) -> Status {
    let sides = [Side::Array(to, [to_x, to_y]), Side::Array(from, [from_x, from_y])];
    transfer_now(NULL_STREAM, |runtime| {
        copy_2d(runtime, sides, [width, height], kind, "hipMemcpy2DArrayToArray")
    })
}

/// The driver's copies within an array's first row. They have another error for a null array.
fn copy_1d(runtime: &Runtime, sides: [Side; 2], size: u64, function: &'static str) -> Result<Transfer> {
    valid(!sides.iter().any(|side| matches!(side, Side::Array(0, _))))?;
    copy_2d(runtime, sides, [size, 1], BY_ADDRESSES, function)
}

macro_rules! copies_1d {
    ($($now:ident $(, $later:ident)?: $arguments:tt => $size:ident, $sides:expr;)+) => {$(
        copies_1d!(@now $now $arguments $size, $sides);
        $(copies_1d!(@later $later $arguments $size, $sides);)?
    )+};
    (@now $function:ident ($($name:ident: $type:ty),+) $size:ident, $sides:expr) => {
        pub extern "C" fn $function($($name: $type,)+ $size: u64) -> Status {
            transfer_now(NULL_STREAM, |runtime| copy_1d(runtime, $sides, $size, stringify!($function)))
        }
    };
    (@later $function:ident ($($name:ident: $type:ty),+) $size:ident, $sides:expr) => {
        pub extern "C" fn $function($($name: $type,)+ $size: u64, stream: Handle) -> Status {
            transfer_later(stream, |runtime| copy_1d(runtime, $sides, $size, stringify!($function)))
        }
    };
}

copies_1d! {
    hipMemcpyHtoA, hipMemcpyHtoAAsync: (to: Handle, x: u64, from: Address) =>
        size, [Side::Array(to, [x, 0]), Side::Memory(from, size)];
    hipMemcpyAtoH, hipMemcpyAtoHAsync: (to: Address, from: Handle, x: u64) =>
        size, [Side::Memory(to, size), Side::Array(from, [x, 0])];
    hipMemcpyDtoA: (to: Handle, x: u64, from: Address) => size, [Side::Array(to, [x, 0]), Side::Memory(from, size)];
    hipMemcpyAtoD: (to: Address, from: Handle, x: u64) => size, [Side::Memory(to, size), Side::Array(from, [x, 0])];
    hipMemcpyAtoA: (to: Handle, to_x: u64, from: Handle, from_x: u64) =>
        size, [Side::Array(to, [to_x, 0]), Side::Array(from, [from_x, 0])];
}

/// A run of bytes that goes on from the end of one row to the start of the next.
struct Run {
    array: Handle,
    start: [u64; 2],
    memory: Address,
    size: u64,
    is_to_array: bool,
}

fn copy_run(run: Run, kind: u32, stream: Handle, function: &'static str) -> Status {
    call(|runtime| {
        let array = find_array(runtime, run.array, function).map_err(|_| Error::InvalidValue)?;
        let (row, [x, y]) = (array.description.size[0] * array.element.size(), run.start);
        valid(x < row)?;
        let head = if x == 0 { 0 } else { run.size.min(row - x) };
        let (rows, tail) = ((run.size - head) / row, (run.size - head) % row);
        let next = y.saturating_add((x > 0).into());
        let parts = [
            (0, [x, y], [head, 1]),
            (head, [0, next], [row, rows]),
            (run.size - tail, [0, next.saturating_add(rows)], [tail, 1]),
        ];
        // Nothing is copied unless every part is in bounds.
        let mut transfers = Vec::new();
        for (offset, start, extent) in parts.into_iter().filter(|(.., extent)| !extent.contains(&0)) {
            let mut sides =
                [Side::Array(run.array, start), Side::Memory(run.memory.saturating_add(offset), row)];
            if !run.is_to_array {
                sides.reverse();
            }
            let transfer = copy_2d(runtime, sides, extent, kind, function)?;
            transfer.check(&runtime.gpu().memory)?;
            transfers.push(transfer);
        }
        transfers.into_iter().try_for_each(|transfer| runtime.transfer_now(transfer, stream))
    })
}

pub extern "C" fn hipMemcpyToArray(
    to: Handle,
    x: u64,
    y: u64,
    from: Address,
    size: u64,
    kind: u32,
) -> Status {
    let run = Run { array: to, start: [x, y], memory: from, size, is_to_array: true };
    copy_run(run, kind, NULL_STREAM, "hipMemcpyToArray")
}

macro_rules! runs_from_arrays {
    ($($function:ident in $stream:expr;)+) => {$(
        pub extern "C" fn $function(to: Address, from: Handle, x: u64, y: u64, size: u64, kind: u32) -> Status {
            let run = Run { array: from, start: [x, y], memory: to, size, is_to_array: false };
            copy_run(run, kind, $stream, "hipMemcpyFromArray")
        }
    )+};
}

runs_from_arrays! {
    hipMemcpyFromArray in NULL_STREAM;
    hipMemcpyFromArray_spt in PER_THREAD_STREAM;
}
