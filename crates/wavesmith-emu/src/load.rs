//! Lays an executable out in memory. What the loader refuses is decided in `wavesmith_object::loader`.

use crate::{
    RunError,
    memory::{Block, LARGEST_REGION, Slot},
    state::{Machine, ReadAndWrite},
};
use std::{
    collections::BTreeSet,
    ops::Range,
    sync::{Arc, OnceLock, atomic::AtomicBool},
};
use wavesmith_check::Finding;
use wavesmith_isa::{CodePiece, DecodeRequest};
use wavesmith_object::{
    CodeObject, FunctionVariables, Kernel, KernelDescriptor, Symbolizer,
    elf::{Symbol, SymbolKind},
    loader::{Loadable, LoadableKernel},
};
use wavesmith_printf::Formats;
use wavesmith_target::{CodeObjectVersion, Setting, Target, WaveSize};

/// An executable that the loader has accepted and laid out in memory, and whose code is yet to be decoded.
pub struct Executable {
    /// For its symbols and its debug information.
    pub(crate) file: Vec<u8>,
    pub(crate) target: Target,
    pub(crate) version: CodeObjectVersion,
    pub(crate) image: Arc<Block>,
    /// Where kernels see the image.
    pub(crate) base: u64,
    pub(crate) kernels: Vec<LoadedKernel>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) formats: Formats,
    /// Read when a check or a report first needs them.
    pub(crate) function_variables: OnceLock<Vec<FunctionVariables>>,
    /// The addresses in the file of each function, in order.
    pub(crate) pieces: Vec<Range<u64>>,
}

pub(crate) struct LoadedKernel {
    pub metadata: Kernel,
    pub descriptor: KernelDescriptor,
    /// As the kernel sees it.
    pub descriptor_address: u64,
    /// The address in the file of the first instruction that is executed.
    pub entry: u64,
    pub machine: Machine,
    /// Worked out by the first launch that is checked for hazards.
    pub broken_rules: OnceLock<Vec<Finding>>,
    pub has_overrun: ReadAndWrite<AtomicBool>,
}

impl LoadedKernel {
    /// The address in the file at which its code starts, which is before `entry` if it preloads arguments.
    pub fn start(&self) -> u64 {
        self.entry.wrapping_sub(self.descriptor.bytes_skipped_after_preload())
    }
}

/// A global variable that the host can see.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// The symbol's name.
    pub name: String,
    /// Where kernels see it.
    pub address: u64,
    /// The size in bytes.
    pub size: u64,
}

impl Executable {
    /// Checks `file` as AMD's loader does, copies its segments and applies its relocations.
    pub fn parse(file: &[u8]) -> Result<Self, RunError> {
        Self::parse_into(file, |size| Some((Block::zeroed(size)?, Slot::CodeObject.base())))
    }

    /// `place` gives zeroed memory of a size, and the address at which kernels see it.
    pub(crate) fn parse_into(
        file: &[u8],
        place: impl FnOnce(usize) -> Option<(Block, u64)>,
    ) -> Result<Self, RunError> {
        let object = CodeObject::parse(file)?;
        let loadable = Loadable::check(&object).map_err(|error| RunError::Load(error.to_string()))?;
        let (processor, size) = (loadable.target.processor(), loadable.size);
        if !processor.is_emulated() {
            return Err(RunError::Load(format!("{processor} is not emulated; gfx801 to gfx1201 are")));
        }
        if size > LARGEST_REGION {
            return Err(RunError::Load(format!("its segments take {size} bytes")));
        }
        let (mut image, base) = place(size as usize).ok_or(RunError::OutOfMemory(size))?;
        loadable.write_image(image.bytes_mut(), base);
        let variable = |symbol: &Symbol| Variable {
            name: symbol.name.into(),
            address: base.wrapping_add(symbol.value),
            size: symbol.size,
        };
        Ok(Self {
            file: without_contents(file, &object),
            target: loadable.target,
            version: loadable.version,
            pieces: code_pieces(&object, &object.symbols()?, size),
            variables: loadable.variables.iter().map(variable).collect(),
            image: image.into(),
            base,
            kernels: loadable
                .kernels
                .into_iter()
                .map(|kernel| load_kernel(kernel, loadable.target, base))
                .collect(),
            formats: loadable.formats,
            function_variables: OnceLock::new(),
        })
    }

    /// What [`Module::load`](crate::Module::load) needs decoded.
    pub fn decode_request(&self) -> DecodeRequest {
        self.request_for(&self.pieces)
    }

    /// Damaged debug information only makes a report shorter.
    pub(crate) fn symbolizer(&self) -> Option<Symbolizer> {
        Symbolizer::new(&CodeObject::parse(&self.file).ok()?).ok()
    }

    pub(crate) fn request_for(&self, pieces: &[Range<u64>]) -> DecodeRequest {
        let processor = self.target.processor();
        // Translation knows how many registers a kernel's lane masks and matrices take, so the decoding for
        // wave32 also serves a code object with kernels of both sizes.
        let all_wave64 = self.kernels.iter().all(|kernel| kernel.descriptor.wave_size() == WaveSize::Wave64);
        let wave_size = if all_wave64 { WaveSize::Wave64 } else { processor.default_wave_size() };
        let read = |piece: &Range<u64>| {
            let mut bytes = vec![0; (piece.end - piece.start) as usize];
            self.image.window(0).read(piece.start, &mut bytes);
            CodePiece { address: piece.start, bytes }
        };
        let pieces = pieces.iter().map(read).collect();
        DecodeRequest { processor, wave_size, pieces, with_operands: true, with_text: false }
    }
}

/// A copy of the file with zeros, which take no memory, in place of the code and the variables.
fn without_contents(file: &[u8], object: &CodeObject) -> Vec<u8> {
    let contents = [".rodata", ".text", ".data"].into_iter().filter_map(|name| object.section(name));
    let mut gaps: Vec<_> = contents.map(|section| (section.offset as usize, section.data.len())).collect();
    gaps.retain(|&(_, size)| size > 0);
    gaps.sort_unstable();
    let (mut copy, mut next) = (vec![0; file.len()], 0);
    for (start, size) in gaps.into_iter().chain([(file.len(), 0)]) {
        if next < start {
            copy[next..start].copy_from_slice(&file[next..start]);
        }
        next = next.max(start + size);
    }
    copy
}

fn load_kernel(kernel: LoadableKernel, target: Target, base: u64) -> LoadedKernel {
    let LoadableKernel { metadata, descriptor, descriptor_address, entry, .. } = kernel;
    LoadedKernel {
        metadata,
        descriptor,
        descriptor_address: base.wrapping_add(descriptor_address),
        entry: entry.wrapping_add(descriptor.bytes_skipped_after_preload()),
        machine: machine(target, &descriptor),
        broken_rules: OnceLock::new(),
        has_overrun: ReadAndWrite::default(),
    }
}

fn machine(target: Target, descriptor: &KernelDescriptor) -> Machine {
    let processor = target.processor();
    let (vgprs, agprs) = descriptor.usable_vgprs_and_agprs(processor);
    let sgprs = descriptor.allocated_sgprs(processor);
    Machine {
        processor,
        halves: if descriptor.wave_size() == WaveSize::Wave64 { 2 } else { 1 },
        sgprs: sgprs.min(processor.sgprs().addressable) as u16,
        vgprs: vgprs.min(256) as u16,
        agprs: agprs as u16,
        ieee: descriptor.ieee_mode(processor) == Some(true),
        clears_other_half: processor.has_sramecc() && target.sramecc() != Setting::Off,
    }
}

/// The code, cut at each function so that data between two cannot throw the decoder out of step.
fn code_pieces(object: &CodeObject, symbols: &[Symbol], image_size: u64) -> Vec<Range<u64>> {
    let functions = symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function);
    let starts: BTreeSet<u64> = functions.map(|symbol| symbol.value).collect();
    let mut sections: Vec<_> = object.sections().iter().filter(|section| section.is_code()).collect();
    sections.sort_by_key(|section| section.address);
    let (mut pieces, mut covered) = (Vec::new(), 0);
    for section in sections {
        let mut address = section.address.max(covered);
        covered = section.address.saturating_add(section.data.len() as u64).max(address);
        for &end in starts.range(address..covered).chain([&covered]) {
            pieces.extend(Some(address..end).filter(|piece| !piece.is_empty() && end <= image_size));
            address = end;
        }
    }
    pieces
}
