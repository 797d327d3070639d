//! Copies of every shape, in the runtime's terms.

use super::{arrays::find_array, call::call, devices::check_device};
use crate::{
    abi::{
        Address, BY_ADDRESSES, BatchCopy, BatchSide, CopyParameters, CopySide, DEVICE_TO_DEVICE,
        DEVICE_TO_HOST, Extent, HOST_TO_DEVICE, HOST_TO_HOST, Handle, PeerCopyParameters, Pointer,
    },
    array_copy::Unit,
    error::{Error, Result, Status, require},
    runtime::Runtime,
    streams::NULL_STREAM,
    transfer::{Reach, Transfer, flat},
};

pub fn transfer_now(stream: Handle, make: impl FnOnce(&Runtime) -> Result<Transfer>) -> Status {
    call(|runtime| runtime.transfer_now(make(runtime)?, stream))
}

/// The host waits only if some of the memory is pageable, as in AMD's runtime.
pub fn transfer_later(stream: Handle, make: impl FnOnce(&Runtime) -> Result<Transfer>) -> Status {
    call(|runtime| runtime.transfer(make(runtime)?, stream, Reach::Pageable))
}

pub extern "C" fn hipMemcpy(to: Address, from: Address, size: u64, kind: u32) -> Status {
    transfer_now(NULL_STREAM, |_| Transfer::copy_1d(to, from, size, kind, "hipMemcpy"))
}

pub extern "C" fn hipMemcpyWithStream(
    to: Address,
    from: Address,
    size: u64,
    kind: u32,
    stream: Handle,
) -> Status {
    call(|runtime| {
        runtime.transfer(
            Transfer::copy_1d(to, from, size, kind, "hipMemcpyWithStream")?,
            stream,
            Reach::Device,
        )
    })
}

pub extern "C" fn hipMemcpyAsync(to: Address, from: Address, size: u64, kind: u32, stream: Handle) -> Status {
    transfer_later(stream, |_| Transfer::copy_1d(to, from, size, kind, "hipMemcpyAsync"))
}

macro_rules! directed_copies {
    ($($now:ident, $later:ident: $kind:ident;)+) => {$(
        pub extern "C" fn $now(to: Address, from: Address, size: u64) -> Status {
            transfer_now(NULL_STREAM, |_| Transfer::copy_1d(to, from, size, $kind, stringify!($now)))
        }

        pub extern "C" fn $later(to: Address, from: Address, size: u64, stream: Handle) -> Status {
            transfer_later(stream, |_| Transfer::copy_1d(to, from, size, $kind, stringify!($later)))
        }
    )+};
}

directed_copies! {
    hipMemcpyHtoD, hipMemcpyHtoDAsync: HOST_TO_DEVICE;
    hipMemcpyDtoH, hipMemcpyDtoHAsync: DEVICE_TO_HOST;
    hipMemcpyDtoD, hipMemcpyDtoDAsync: DEVICE_TO_DEVICE;
}

pub extern "C" fn hipMemcpyPeer(
    to: Address,
    to_device: i32,
    from: Address,
    from_device: i32,
    size: u64,
) -> Status {
    hipMemcpyPeerAsync(to, to_device, from, from_device, size, NULL_STREAM)
}

pub extern "C" fn hipMemcpyPeerAsync(
    to: Address,
    to_device: i32,
    from: Address,
    from_device: i32,
    size: u64,
    stream: Handle,
) -> Status {
    transfer_later(stream, |_| {
        check_device(to_device).and(check_device(from_device))?;
        Transfer::copy_1d(to, from, size, DEVICE_TO_DEVICE, "hipMemcpyPeer")
    })
}

pub fn to_symbol(
    runtime: &Runtime,
    symbol: Handle,
    from: Address,
    size: u64,
    offset: u64,
    kind: u32,
) -> Result<Transfer> {
    require(!matches!(kind, HOST_TO_HOST | DEVICE_TO_HOST), Error::InvalidMemcpyDirection)?;
    Transfer::copy_1d(runtime.in_variable(symbol, offset, size)?, from, size, kind, "hipMemcpyToSymbol")
}

pub fn from_symbol(
    runtime: &Runtime,
    to: Address,
    symbol: Handle,
    size: u64,
    offset: u64,
    kind: u32,
) -> Result<Transfer> {
    require(!matches!(kind, HOST_TO_HOST | HOST_TO_DEVICE), Error::InvalidMemcpyDirection)?;
    Transfer::copy_1d(to, runtime.in_variable(symbol, offset, size)?, size, kind, "hipMemcpyFromSymbol")
}

pub extern "C" fn hipMemcpyToSymbol(
    symbol: Handle,
    from: Address,
    size: u64,
    offset: u64,
    kind: u32,
) -> Status {
    transfer_now(NULL_STREAM, |runtime| to_symbol(runtime, symbol, from, size, offset, kind))
}

pub extern "C" fn hipMemcpyToSymbolAsync(
    symbol: Handle,
    from: Address,
    size: u64,
    offset: u64,
    kind: u32,
    stream: Handle,
) -> Status {
    transfer_later(stream, |runtime| to_symbol(runtime, symbol, from, size, offset, kind))
}

pub extern "C" fn hipMemcpyFromSymbol(
    to: Address,
    symbol: Handle,
    size: u64,
    offset: u64,
    kind: u32,
) -> Status {
    transfer_now(NULL_STREAM, |runtime| from_symbol(runtime, to, symbol, size, offset, kind))
}

pub extern "C" fn hipMemcpyFromSymbolAsync(
    to: Address,
    symbol: Handle,
    size: u64,
    offset: u64,
    kind: u32,
    stream: Handle,
) -> Status {
    transfer_later(stream, |runtime| from_symbol(runtime, to, symbol, size, offset, kind))
}

pub extern "C" fn hipMemcpy2D(
    to: Address,
    to_pitch: u64,
    from: Address,
    from_pitch: u64,
    width: u64,
    height: u64,
    kind: u32,
) -> Status {
    transfer_now(NULL_STREAM, |_| {
        Transfer::copy_2d([to, to_pitch], [from, from_pitch], [width, height], kind, "hipMemcpy2D")
    })
}

pub extern "C" fn hipMemcpy2DAsync(
    to: Address,
    to_pitch: u64,
    from: Address,
    from_pitch: u64,
    width: u64,
    height: u64,
    kind: u32,
    stream: Handle,
) -> Status {
    transfer_later(stream, |_| {
        Transfer::copy_2d([to, to_pitch], [from, from_pitch], [width, height], kind, "hipMemcpy2DAsync")
    })
}

pub extern "C" fn hipMemcpy3D(parameters: Pointer<CopyParameters>) -> Status {
    transfer_now(NULL_STREAM, |runtime| runtime.copy(parameters.read()?, Unit::Elements, "hipMemcpy3D"))
}

pub extern "C" fn hipMemcpy3DAsync(parameters: Pointer<CopyParameters>, stream: Handle) -> Status {
    transfer_later(stream, |runtime| runtime.copy(parameters.read()?, Unit::Elements, "hipMemcpy3DAsync"))
}

pub extern "C" fn hipMemcpy3DPeer(parameters: Pointer<PeerCopyParameters>) -> Status {
    hipMemcpy3DPeerAsync(parameters, NULL_STREAM)
}

pub extern "C" fn hipMemcpy3DPeerAsync(parameters: Pointer<PeerCopyParameters>, stream: Handle) -> Status {
    transfer_later(stream, |runtime| {
        let PeerCopyParameters { from, from_device, to, to_device, extent } = parameters.read()?;
        check_device(to_device).and(check_device(from_device))?;
        runtime.copy(
            CopyParameters { from, to, extent, kind: DEVICE_TO_DEVICE },
            Unit::Elements,
            "hipMemcpy3DPeer",
        )
    })
}

fn batch(
    count: usize,
    failed: Pointer<usize>,
    stream: Handle,
    make: impl Fn(&Runtime, usize) -> Result<Transfer>,
) -> Status {
    call(|runtime| {
        failed.write_if_wanted(usize::MAX);
        (0..count).try_for_each(|index| {
            let outcome =
                make(runtime, index).and_then(|transfer| runtime.transfer(transfer, stream, Reach::Pageable));
            outcome.inspect_err(|_| failed.write_if_wanted(index))
        })
    })
}

pub extern "C" fn hipMemcpyBatchAsync(
    to: Pointer<Address>,
    from: Pointer<Address>,
    sizes: Pointer<u64>,
    count: usize,
    _attributes: usize,
    _attribute_indices: usize,
    _attribute_count: usize,
    failed: Pointer<usize>,
    stream: Handle,
) -> Status {
    batch(count, failed, stream, |_, index| {
        let [to, from, size] = [to, from, sizes].map(|list| list.at(index).read());
        Transfer::copy_1d(to?, from?, size?, BY_ADDRESSES, "hipMemcpyBatchAsync")
    })
}

pub extern "C" fn hipMemcpy3DBatchAsync(
    count: usize,
    copies: Pointer<BatchCopy>,
    failed: Pointer<usize>,
    _flags: u64,
    stream: Handle,
) -> Status {
    const FUNCTION: &str = "hipMemcpy3DBatchAsync";
    const POINTER: u32 = 1;
    const ARRAY: u32 = 2;
    batch(count, failed, stream, |runtime, index| {
        let BatchCopy { from, to, extent, .. } = copies.at(index).read()?;
        // With an array on one side, the other's rows count its elements too.
        let element_size = match [from, to].into_iter().find(|side| side.kind == ARRAY) {
            Some(side) => find_array(runtime, side.place as Handle, FUNCTION)?.element.size(),
            None => 1,
        };
        let [from, to] = [from, to].map(|BatchSide { kind, place, numbers }| match kind {
            POINTER => {
                let ([width, height, _], [row_length, layer_height, _]) = (extent.0, numbers);
                let pitch = row_length.max(width).saturating_mul(element_size);
                Ok(flat(place, pitch, [width, layer_height.max(height)]))
            }
            ARRAY => {
                Ok(CopySide { array: place as Handle, position: Extent(numbers), ..CopySide::default() })
            }
            _ => Err(Error::InvalidValue),
        });
        runtime.copy(
            CopyParameters { from: from?, to: to?, extent, kind: BY_ADDRESSES },
            Unit::Elements,
            FUNCTION,
        )
    })
}
