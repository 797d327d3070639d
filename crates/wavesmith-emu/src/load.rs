//! What AMD's loader does with an executable, and what it refuses.

use crate::{
    RunError,
    memory::{Block, LARGEST_REGION},
    program::Code,
    wave::Machine,
};
use std::collections::{BTreeSet, HashMap};
use wavesmith_job::{
    decode::{CodePiece, DecodeRequest},
    demangle,
};
use wavesmith_object::{
    ArgumentKind, CodeObject, Kernel, KernelDescriptor,
    elf::{Binding, Relocation, Symbol, SymbolKind},
};
use wavesmith_printf::Formats;
use wavesmith_target::{CodeObjectVersion, Processor, Target, WaveSize};

/// An executable that the loader has accepted and laid out in memory, and whose code is yet to be decoded.
pub struct Executable {
    pub(crate) file: Vec<u8>,
    pub(crate) target: Target,
    pub(crate) version: CodeObjectVersion,
    pub(crate) image: Block,
    pub(crate) kernels: Vec<LoadedKernel>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) formats: Formats,
    code: Vec<CodePiece>,
}

pub(crate) struct LoadedKernel {
    pub metadata: Kernel,
    pub descriptor: KernelDescriptor,
    /// Both as the kernel sees them.
    pub descriptor_address: u64,
    pub entry: u64,
    pub machine: Machine,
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

fn refuse<T>(reason: impl Into<String>) -> Result<T, RunError> {
    Err(RunError::Load(reason.into()))
}

impl Executable {
    /// Checks `file` as AMD's loader does, copies its segments and applies its relocations.
    pub fn parse(file: &[u8]) -> Result<Self, RunError> {
        let object = CodeObject::parse(file)?;
        if object.is_relocatable() {
            return refuse("it is a relocatable object, which has to be linked first");
        }
        let (version, target) = (object.version()?, object.target()?);
        check_processor(target.processor(), version)?;
        let mut image = lay_out(&object)?;
        let symbols = object.symbols()?;
        if object.section(".symtab").is_none() {
            return refuse("it has been stripped, and AMD's loader finds kernels only in .symtab");
        }
        let visible = visible_objects(&symbols)?;
        for relocation in object.dynamic_relocations()? {
            relocate(image.bytes_mut(), &relocation, &visible)?;
        }
        if object.metadata_tree()?.is_none() {
            return refuse("it has no metadata note, so a runtime cannot know its kernels' arguments");
        }
        let metadata = object.metadata()?;
        let formats = Formats::parse(&metadata.printf).map_err(|error| RunError::Load(error.to_string()))?;
        let mut kernels = Vec::<LoadedKernel>::new();
        let mut seen = BTreeSet::new();
        // A weak kernel is listed once for each object that had it.
        for kernel in metadata.kernels.into_iter().filter(|kernel| seen.insert(kernel.symbol.clone())) {
            kernels.push(load_kernel(kernel, &visible, image.bytes_mut(), target.processor())?);
        }
        let is_variable = |symbol: &&Symbol| is_visible_object(symbol) && !symbol.name.ends_with(".kd");
        let variable = |symbol: &Symbol| Variable {
            name: symbol.name.into(),
            address: Code::loaded(symbol.value),
            size: symbol.size,
        };
        Ok(Self {
            file: file.to_vec(),
            target,
            version,
            code: code_pieces(&object, &symbols, image.bytes_mut()),
            variables: symbols.iter().filter(is_variable).map(variable).collect(),
            image,
            kernels,
            formats,
        })
    }

    /// What [`Module::load`](crate::Module::load) needs decoded.
    pub fn decode_request(&self) -> DecodeRequest {
        let processor = self.target.processor();
        // Translation knows how wide a kernel's lane masks are, so one decoding serves both wave sizes.
        let wave_size = processor.default_wave_size();
        DecodeRequest {
            processor,
            wave_size,
            pieces: self.code.clone(),
            with_operands: true,
            with_text: false,
        }
    }
}

fn check_processor(processor: Processor, version: CodeObjectVersion) -> Result<(), RunError> {
    let isa = processor.version();
    if isa.major < 8 || (isa.major, isa.minor) >= (12, 5) {
        return refuse(format!("{processor} is not emulated; gfx801 to gfx1201 are"));
    }
    if processor.is_generic() && version < CodeObjectVersion::V6 {
        return refuse(format!("{processor} needs code object version 6, not {version}"));
    }
    Ok(())
}

fn lay_out(object: &CodeObject) -> Result<Block, RunError> {
    let segments: Vec<_> = object.segments().iter().filter(|segment| segment.is_loaded()).collect();
    match segments.first() {
        None => return refuse("it has no loadable segment"),
        Some(first) if first.address != 0 => {
            return refuse(format!(
                "its first segment is at {:#x}, and AMD's loader needs it at 0",
                first.address
            ));
        }
        Some(_) => {}
    }
    let mut end = 0;
    for segment in &segments {
        if segment.address < end {
            return refuse(format!(
                "its segment at {:#x} is out of order or overlaps another",
                segment.address
            ));
        }
        end = segment.address.saturating_add(segment.memory_size);
    }
    if end > LARGEST_REGION {
        return refuse(format!("its segments take {end} bytes"));
    }
    let mut image = Block::zeroed(end as usize).ok_or(RunError::OutOfMemory(end))?;
    for segment in segments {
        image.bytes_mut()[segment.address as usize..][..segment.data.len()].copy_from_slice(segment.data);
    }
    Ok(image)
}

fn is_visible_object(symbol: &Symbol) -> bool {
    symbol.kind == SymbolKind::Object && symbol.binding != Binding::Local && symbol.is_defined()
}

/// The kernel descriptors and variables that the loader registers.
type Visible<'a> = HashMap<&'a str, &'a Symbol<'a>>;

fn visible_objects<'a>(symbols: &'a [Symbol<'a>]) -> Result<Visible<'a>, RunError> {
    let mut visible = HashMap::new();
    for symbol in symbols.iter().filter(|symbol| is_visible_object(symbol)) {
        if visible.insert(symbol.name, symbol).is_some() {
            return refuse(format!("it defines '{}' twice", demangle(symbol.name)));
        }
    }
    Ok(visible)
}

fn relocate(image: &mut [u8], relocation: &Relocation, visible: &Visible) -> Result<(), RunError> {
    const ABS32_LO: u32 = 1;
    const ABS32_HI: u32 = 2;
    const ABS64: u32 = 3;
    const ABS32: u32 = 6;
    const RELATIVE64: u32 = 13;
    let Relocation { offset, kind, addend, .. } = *relocation;
    let (shift, size) = match kind {
        ABS32_LO | ABS32 => (0, 4),
        ABS32_HI => (32, 4),
        ABS64 | RELATIVE64 => (0, 8),
        _ => {
            return refuse(format!(
                "AMD's loader does not apply its relocation of type {kind}, at {offset:#x}"
            ));
        }
    };
    let base = match relocation.symbol.filter(|_| kind != RELATIVE64) {
        None if kind == RELATIVE64 => 0,
        None => return refuse(format!("its relocation at {offset:#x} has no symbol")),
        Some(symbol @ Symbol { kind: SymbolKind::Object | SymbolKind::Function, .. })
            if symbol.is_defined() =>
        {
            symbol.value
        }
        Some(symbol) => match visible.get(symbol.name).filter(|_| symbol.kind == SymbolKind::NoType) {
            Some(variable) => variable.value,
            None => return refuse(format!("it refers to '{}', which is not defined", demangle(symbol.name))),
        },
    };
    let value = Code::loaded(base.wrapping_add_signed(addend)) >> shift;
    let Some(place) = image.get_mut(offset as usize..).and_then(|rest| rest.get_mut(..size)) else {
        return refuse(format!("its relocation at {offset:#x} lies outside its segments"));
    };
    place.copy_from_slice(&value.to_le_bytes()[..size]);
    Ok(())
}

fn load_kernel(
    metadata: Kernel,
    visible: &Visible,
    image: &[u8],
    processor: Processor,
) -> Result<LoadedKernel, RunError> {
    let refuse = |problem: String| refuse(format!("kernel '{}' {problem}", demangle(&metadata.name)));
    let Some(symbol) = visible.get(metadata.symbol.as_str()).filter(|symbol| symbol.name.ends_with(".kd"))
    else {
        return refuse(format!("has no descriptor '{}' that the loader can see", metadata.symbol));
    };
    let bytes = image.get(symbol.value as usize..).filter(|_| symbol.value.is_multiple_of(64));
    let Some(Ok(descriptor)) = bytes.map(KernelDescriptor::parse) else {
        return refuse("has a descriptor that is outside the segments or not aligned to 64 bytes".into());
    };
    let entry = symbol.value.wrapping_add_signed(descriptor.entry_offset);
    if !entry.is_multiple_of(256) {
        return refuse(format!("starts at {entry:#x}, which is not aligned to 256 bytes"));
    }
    if !processor.has_wave_size(descriptor.wave_size()) {
        return refuse(format!("is {}, which {processor} cannot run", descriptor.wave_size()));
    }
    for argument in &metadata.arguments {
        if let ArgumentKind::Other(kind) = &argument.kind {
            return refuse(format!("has an argument of the unknown kind '{kind}'"));
        }
        if argument.offset + argument.size > metadata.kernarg_size {
            return refuse(format!(
                "has an argument beyond its {} bytes of arguments",
                metadata.kernarg_size
            ));
        }
    }
    Ok(LoadedKernel {
        descriptor,
        descriptor_address: Code::loaded(symbol.value),
        // Firmware that preloads arguments skips the code that would load them.
        entry: Code::loaded(entry).wrapping_add(if descriptor.preloaded_words().is_empty() {
            0
        } else {
            256
        }),
        machine: machine(processor, &descriptor),
        metadata,
    })
}

fn machine(processor: Processor, descriptor: &KernelDescriptor) -> Machine {
    let version = processor.version();
    let granted = descriptor.granted_vgprs(processor) as u16;
    let (vgprs, agprs) = match descriptor.accum_offset(processor) {
        Some(offset) => (granted.min(offset as u16), granted.saturating_sub(offset as u16)),
        // gfx908 has a second file of the same size.
        None => (granted, if processor.name() == "gfx908" { granted } else { 0 }),
    };
    let sgprs = match version.major {
        ..10 => descriptor.granted_sgprs(processor).next_multiple_of(16).min(102),
        _ => 106,
    };
    Machine {
        version,
        halves: if descriptor.wave_size() == WaveSize::Wave64 { 2 } else { 1 },
        sgprs: sgprs as u16,
        vgprs: vgprs.min(256),
        agprs,
        ieee: descriptor.ieee_mode(processor) == Some(true),
    }
}

/// The code, cut at each function so that data between two cannot throw the decoder out of step.
fn code_pieces(object: &CodeObject, symbols: &[Symbol], image: &[u8]) -> Vec<CodePiece> {
    let functions = symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function);
    let starts: BTreeSet<u64> = functions.map(|symbol| symbol.value).collect();
    let mut sections: Vec<_> = object.sections().iter().filter(|section| section.is_code()).collect();
    sections.sort_by_key(|section| section.address);
    let (mut pieces, mut covered) = (Vec::new(), 0);
    for section in sections {
        let mut address = section.address.max(covered);
        covered = section.address.saturating_add(section.data.len() as u64).max(address);
        for &end in starts.range(address..covered).chain([&covered]) {
            let bytes = image.get(address as usize..end as usize).filter(|bytes| !bytes.is_empty());
            pieces.extend(bytes.map(|bytes| CodePiece { address, bytes: bytes.to_vec() }));
            address = end;
        }
    }
    pieces
}
