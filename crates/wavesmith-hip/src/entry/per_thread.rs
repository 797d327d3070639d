//! The functions that `-fgpu-default-stream=per-thread` chooses, in which the null stream means the thread's own.

use super::{
    array_copies::{hipMemcpy2DFromArrayAsync, hipMemcpy2DToArrayAsync},
    captures::{
        hipStreamBeginCapture, hipStreamEndCapture, hipStreamGetCaptureInfo, hipStreamGetCaptureInfo_v2,
        hipStreamIsCapturing,
    },
    copies::{
        from_symbol, hipMemcpy2DAsync, hipMemcpy3DAsync, hipMemcpyAsync, hipMemcpyFromSymbolAsync,
        hipMemcpyToSymbolAsync, to_symbol, transfer_now,
    },
    events::{hipEventRecord, hipStreamWaitEvent},
    fills::{fill, hipMemset2DAsync, hipMemset3DAsync, hipMemsetAsync},
    graphs::hipGraphLaunch,
    launches::{hipLaunchCooperativeKernel, hipLaunchKernel},
    streams::{
        hipLaunchHostFunc, hipStreamAddCallback, hipStreamGetFlags, hipStreamGetPriority, hipStreamQuery,
        hipStreamSynchronize,
    },
};
use crate::{
    abi::{
        Address, Arguments, CopyParameters, Dim3, Extent, Handle, HostFunction, Pitched, Pointer,
        StreamCallback,
    },
    array_copy::Unit,
    error::Status,
    streams::{NULL_STREAM, PER_THREAD_STREAM},
    transfer::Transfer,
};

/// Each has the arguments before its stream, and those after it.
macro_rules! with_own_stream {
    ($($name:ident = $plain:ident($($first:ident: $first_type:ty),*; $($last:ident: $last_type:ty),*);)+) => {$(
        pub extern "C" fn $name($($first: $first_type,)* stream: Handle, $($last: $last_type),*) -> Status {
            $plain($($first,)* if stream == NULL_STREAM { PER_THREAD_STREAM } else { stream }, $($last),*)
        }
    )+};
}

with_own_stream! {
    hipEventRecord_spt = hipEventRecord(event: Handle;);
    hipGraphLaunch_spt = hipGraphLaunch(graph: Handle;);
    hipLaunchCooperativeKernel_spt =
        hipLaunchCooperativeKernel(function: Handle, grid: Dim3, block: Dim3, arguments: Arguments, lds: u32;);
    hipLaunchHostFunc_spt = hipLaunchHostFunc(; function: Option<HostFunction>, data: usize);
    hipLaunchKernel_spt = hipLaunchKernel(function: Handle, grid: Dim3, block: Dim3, arguments: Arguments, lds: usize;);
    hipMemcpy2DAsync_spt =
        hipMemcpy2DAsync(to: Address, to_pitch: u64, from: Address, pitch: u64, width: u64, height: u64, kind: u32;);
    hipMemcpy2DFromArrayAsync_spt = hipMemcpy2DFromArrayAsync(
        to: Address, pitch: u64, from: Handle, x: u64, y: u64, width: u64, height: u64, kind: u32;);
    hipMemcpy2DToArrayAsync_spt = hipMemcpy2DToArrayAsync(
        to: Handle, x: u64, y: u64, from: Address, pitch: u64, width: u64, height: u64, kind: u32;);
    hipMemcpy3DAsync_spt = hipMemcpy3DAsync(parameters: Pointer<CopyParameters>;);
    hipMemcpyAsync_spt = hipMemcpyAsync(to: Address, from: Address, size: u64, kind: u32;);
    hipMemcpyFromSymbolAsync_spt =
        hipMemcpyFromSymbolAsync(to: Address, symbol: Handle, size: u64, offset: u64, kind: u32;);
    hipMemcpyToSymbolAsync_spt =
        hipMemcpyToSymbolAsync(symbol: Handle, from: Address, size: u64, offset: u64, kind: u32;);
    hipMemset2DAsync_spt = hipMemset2DAsync(to: Address, pitch: u64, value: u32, width: u64, height: u64;);
    hipMemset3DAsync_spt = hipMemset3DAsync(to: Pitched, value: u32, extent: Extent;);
    hipMemsetAsync_spt = hipMemsetAsync(to: Address, value: u32, size: u64;);
    hipStreamAddCallback_spt = hipStreamAddCallback(; function: Option<StreamCallback>, data: usize, flags: u32);
    hipStreamBeginCapture_spt = hipStreamBeginCapture(; mode: u32);
    hipStreamEndCapture_spt = hipStreamEndCapture(; graph: Pointer<Handle>);
    hipStreamGetCaptureInfo_spt = hipStreamGetCaptureInfo(; status: Pointer<u32>, id: Pointer<Handle>);
    hipStreamGetCaptureInfo_v2_spt = hipStreamGetCaptureInfo_v2(;
        status: Pointer<u32>, id: Pointer<Handle>, graph: Pointer<Handle>,
        after: Pointer<*const Handle>, count: Pointer<usize>);
    hipStreamGetFlags_spt = hipStreamGetFlags(; to: Pointer<u32>);
    hipStreamGetPriority_spt = hipStreamGetPriority(; to: Pointer<i32>);
    hipStreamIsCapturing_spt = hipStreamIsCapturing(; to: Pointer<u32>);
    hipStreamQuery_spt = hipStreamQuery(;);
    hipStreamSynchronize_spt = hipStreamSynchronize(;);
    hipStreamWaitEvent_spt = hipStreamWaitEvent(; event: Handle, flags: u32);
}

pub extern "C" fn hipMemcpy_spt(to: Address, from: Address, size: u64, kind: u32) -> Status {
    transfer_now(PER_THREAD_STREAM, |_| Transfer::copy_1d(to, from, size, kind, "hipMemcpy"))
}

pub extern "C" fn hipMemcpy2D_spt(
    to: Address,
    to_pitch: u64,
    from: Address,
    from_pitch: u64,
    width: u64,
    height: u64,
    kind: u32,
) -> Status {
    transfer_now(PER_THREAD_STREAM, |_| {
        Transfer::copy_2d([to, to_pitch], [from, from_pitch], [width, height], kind, "hipMemcpy2D")
    })
}

pub extern "C" fn hipMemcpy3D_spt(parameters: Pointer<CopyParameters>) -> Status {
    transfer_now(PER_THREAD_STREAM, |runtime| runtime.copy(parameters.read()?, Unit::Elements, "hipMemcpy3D"))
}

pub extern "C" fn hipMemcpyToSymbol_spt(
    symbol: Handle,
    from: Address,
    size: u64,
    offset: u64,
    kind: u32,
) -> Status {
    transfer_now(PER_THREAD_STREAM, |runtime| to_symbol(runtime, symbol, from, size, offset, kind))
}

pub extern "C" fn hipMemcpyFromSymbol_spt(
    to: Address,
    symbol: Handle,
    size: u64,
    offset: u64,
    kind: u32,
) -> Status {
    transfer_now(PER_THREAD_STREAM, |runtime| from_symbol(runtime, to, symbol, size, offset, kind))
}

pub extern "C" fn hipMemset_spt(to: Address, value: u32, size: u64) -> Status {
    transfer_now(PER_THREAD_STREAM, |_| fill(to, 0, value as u8, [size, 1], "hipMemset"))
}

pub extern "C" fn hipMemset2D_spt(to: Address, pitch: u64, value: u32, width: u64, height: u64) -> Status {
    transfer_now(PER_THREAD_STREAM, |_| fill(to, pitch, value as u8, [width, height], "hipMemset2D"))
}

pub extern "C" fn hipMemset3D_spt(to: Pitched, value: u32, extent: Extent) -> Status {
    transfer_now(PER_THREAD_STREAM, |_| Transfer::fill_3d(to, value as u8, extent, "hipMemset3D"))
}
