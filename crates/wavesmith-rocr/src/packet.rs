//! Reads what a packet in a queue asks for. A kernel may have written it, so nothing in it is trusted.

use crate::{
    executables::Kernel,
    gpu::Gpu,
    signal::{Comparison, Condition, Signal},
};
use std::sync::Arc;
use wavesmith_emu::Packet;
use wavesmith_object::demangle;

pub const WORDS: usize = 8;
/// The type of a slot that is yet to be filled.
pub const EMPTY: u8 = 1;
const OF_VENDOR: u8 = 0;
const DISPATCH: u8 = 2;
const BARRIER_FOR_ALL: u8 = 3;
const BARRIER_FOR_ANY: u8 = 5;
const BARRIER_FOR_VALUE: u8 = 2;

pub enum Request {
    Dispatch(Arc<Kernel>, Packet),
    WaitForAll(Vec<Condition>),
    WaitForAny(Vec<Condition>),
}

/// The signal that marks its end.
pub fn completion(gpu: &Gpu, words: &[u64; WORDS]) -> Result<Option<Signal>, String> {
    signal(gpu, words[7])
}

fn signal(gpu: &Gpu, handle: u64) -> Result<Option<Signal>, String> {
    (handle != 0)
        .then(|| gpu.signals.get_for_work(handle))
        .transpose()
        .map_err(|_| format!("names the signal {handle:#x}, which does not exist"))
}

/// The error continues the words "a packet".
pub fn read(gpu: &Gpu, words: &[u64; WORDS], is_cooperative: bool) -> Result<Request, String> {
    let [kind, _, vendors_kind, ..] = words[0].to_le_bytes();
    let all_zero = || {
        let signals = words[1..=5].iter().filter_map(|&handle| signal(gpu, handle).transpose());
        signals.map(|signal| signal.map(Condition::is_zero)).collect::<Result<Vec<_>, _>>()
    };
    match kind {
        DISPATCH => read_dispatch(gpu, words, is_cooperative),
        BARRIER_FOR_ALL => all_zero().map(Request::WaitForAll),
        BARRIER_FOR_ANY => all_zero().map(Request::WaitForAny),
        OF_VENDOR if vendors_kind == BARRIER_FOR_VALUE => {
            let comparison =
                Comparison::from_number(words[4] as u32).map_err(|_| "has no valid condition")?;
            let (value, mask) = (words[2] as i64, words[3] as i64);
            let condition =
                signal(gpu, words[1])?.map(|signal| Condition { signal, comparison, value, mask });
            Ok(Request::WaitForAll(condition.into_iter().collect()))
        }
        OF_VENDOR => Err(format!("is of AMD's own type {vendors_kind}, which is not emulated")),
        _ => Err(format!("is of the type {kind}, which is not emulated")),
    }
}

fn read_dispatch(gpu: &Gpu, words: &[u64; WORDS], is_cooperative: bool) -> Result<Request, String> {
    let (halves, dwords): (&[u16], &[u32]) = (bytemuck::cast_slice(words), bytemuck::cast_slice(words));
    let [descriptor, arguments] = [words[4], words[5]];
    let kernel = gpu.executables.kernels.get(descriptor);
    let kernel = kernel.map_err(|_| format!("names a kernel at {descriptor:#x}, where none is loaded"))?;
    let kernargs = match kernel.metadata().kernarg_size {
        0 => Vec::new(),
        size => gpu.memory.read(arguments, size as usize).ok_or_else(|| {
            let name = demangle(&kernel.metadata().name);
            format!(
                "puts the {size} bytes of arguments of '{name}' at {arguments:#x}, outside any allocation"
            )
        })?,
    };
    let packet = Packet {
        dimensions: usize::from(halves[1] & 3),
        block: [2, 3, 4].map(|index| halves[index].into()),
        items: [3, 4, 5].map(|index| dwords[index]),
        scratch_size: dwords[6],
        lds_size: dwords[7],
        kernargs,
        is_cooperative,
    };
    Ok(Request::Dispatch(kernel, packet))
}
