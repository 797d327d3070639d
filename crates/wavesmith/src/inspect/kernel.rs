//! What a report says of one kernel.

use super::binary::Binary;
use super::error::InspectError;
use super::select::Selection;
use serde::{Serialize, Serializer};
use std::collections::HashMap;
use wavesmith_job::options::Backend;
use wavesmith_object::{
    self as object, BackendNote, ChoiceError, CodeObject, Hidden, KernelDescriptor, KernelKind, Metadata,
    Result, choose_kernel, demangle,
};
use wavesmith_target::{Occupancy, Processor};

/// One kernel.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Kernel {
    /// The name that a runtime looks up.
    pub name: String,
    /// The name as it was in the source.
    pub demangled_name: String,
    /// `normal`, or `init` or `fini` for one that the runtime launches itself.
    pub kind: &'static str,
    /// The arguments that the caller passes.
    pub arguments: Vec<Argument>,
    /// The arguments that the runtime fills in.
    pub hidden_arguments: Vec<Argument>,
    /// Bytes of arguments, hidden ones included.
    pub kernarg_bytes: u32,
    /// VGPRs used. From gfx90a on, AGPRs are included.
    pub vgprs: u32,
    /// AGPRs used.
    pub agprs: u32,
    /// SGPRs used.
    pub sgprs: u32,
    /// The number of stores that spill a VGPR.
    pub vgpr_spills: u32,
    /// The number of stores that spill an SGPR.
    pub sgpr_spills: u32,
    /// Bytes of LDS for each work-group, without what a launch adds.
    pub lds_bytes: u32,
    /// Bytes of scratch for each work-item.
    pub scratch_bytes: u32,
    /// Whether the stack can outgrow `scratch_bytes`.
    pub dynamic_stack: bool,
    /// The number of lanes in a wave.
    pub wave_size: u32,
    /// The most work-items that a work-group may have.
    pub max_workgroup_size: u32,
    /// The only work-group size that the kernel accepts.
    pub required_workgroup_size: Option<[u32; 3]>,
    /// The occupancy, if Wavesmith knows the processor.
    pub occupancy: Option<Occupancy>,
    /// Whether the kernel asks for a hostcall buffer, for which the machine needs PCIe atomics.
    pub needs_hostcall: bool,
    /// Whether the kernel asks for a printf buffer.
    pub needs_printf_buffer: bool,
    /// The descriptor, from code object version 3 on.
    pub descriptor: Option<Descriptor>,
    /// [`Backend::Fast`] or [`Backend::Llvm`], whichever made it, if its build asked for the fast one.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "by_name")]
    pub backend: Option<Backend>,
    /// Why LLVM made it in such a build.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallback_reason: Option<String>,
}

fn by_name<S: Serializer>(backend: &Option<Backend>, serializer: S) -> Result<S::Ok, S::Error> {
    backend.map(|backend| backend.to_string()).serialize(serializer)
}

/// One argument of a kernel.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Argument {
    /// The name in the source, if the compiler kept it.
    pub name: Option<String>,
    /// The type in the source, if the compiler kept it.
    pub type_name: Option<String>,
    /// The metadata's `.value_kind`, such as `global_buffer` or `hidden_block_count_x`.
    pub kind: String,
    /// Where it is among the arguments, in bytes.
    pub offset: u32,
    /// The size in bytes.
    pub size: u32,
    /// What a pointer points into.
    pub address_space: Option<String>,
    /// Such as `read_only`: what the compiler found or, failing that, what the source says.
    pub access: Option<String>,
}

/// What a kernel's descriptor tells the GPU.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Descriptor {
    /// The address of the first instruction, in an executable.
    pub entry_address: Option<u64>,
    /// The VGPRs asked for, if Wavesmith knows the processor.
    pub granted_vgprs: Option<u32>,
    /// The SGPRs asked for, if Wavesmith knows the processor.
    pub granted_sgprs: Option<u32>,
    /// `COMPUTE_PGM_RSRC1`, `2` and `3`.
    pub rsrc: [u32; 3],
    /// The kernel code properties.
    pub properties: u16,
}

impl Kernel {
    pub(super) fn describe_all(object: &CodeObject<'_>, metadata: Metadata) -> Result<Vec<Self>> {
        let processor = object.target().ok().map(|target| target.processor());
        let descriptors =
            if object.version_number() >= 3 { object.descriptors(&metadata)? } else { Vec::new() };
        let notes = object.section(BackendNote::SECTION).map(|section| BackendNote::read_all(section.data));
        let notes: HashMap<_, _> = notes.iter().flatten().map(|note| (&*note.kernel, note)).collect();
        let describe = |(index, kernel): (usize, object::Kernel)| {
            let note = notes.get(&*kernel.name).copied();
            let found = descriptors.get(index);
            let address = found.map(|(symbol, _)| symbol.value).filter(|_| !object.is_relocatable());
            Self::describe(kernel, processor, found.map(|(_, descriptor)| descriptor), address, note)
        };
        Ok(metadata.kernels.into_iter().enumerate().map(describe).collect())
    }

    fn describe(
        kernel: object::Kernel,
        processor: Option<Processor>,
        descriptor: Option<&KernelDescriptor>,
        address: Option<u64>,
        note: Option<&BackendNote>,
    ) -> Self {
        let mut arguments = Vec::with_capacity(kernel.explicit_arguments().count());
        let mut hidden_arguments = Vec::with_capacity(kernel.hidden_arguments().count());
        let occupancy = processor.map(|processor| kernel.occupancy(processor, descriptor));
        let (needs_hostcall, needs_printf_buffer) =
            (kernel.needs_hostcall(), kernel.hidden(Hidden::PrintfBuffer).is_some());
        for argument in kernel.arguments {
            let list = if argument.kind.is_hidden() { &mut hidden_arguments } else { &mut arguments };
            list.push(Argument {
                name: argument.name,
                type_name: argument.type_name,
                kind: argument.kind.name().into(),
                offset: argument.offset,
                size: argument.size,
                address_space: argument.address_space,
                access: argument.actual_access.or(argument.access),
            });
        }
        Self {
            demangled_name: demangle(&kernel.name),
            name: kernel.name,
            kind: match kernel.kind {
                KernelKind::Normal => "normal",
                KernelKind::Init => "init",
                KernelKind::Fini => "fini",
            },
            arguments,
            hidden_arguments,
            kernarg_bytes: kernel.kernarg_size,
            vgprs: kernel.vgpr_count,
            agprs: kernel.agpr_count,
            sgprs: kernel.sgpr_count,
            vgpr_spills: kernel.vgpr_spill_count,
            sgpr_spills: kernel.sgpr_spill_count,
            lds_bytes: kernel.group_segment_size,
            scratch_bytes: kernel.private_segment_size,
            dynamic_stack: kernel.uses_dynamic_stack,
            wave_size: kernel.wavefront_size,
            max_workgroup_size: kernel.max_flat_workgroup_size,
            required_workgroup_size: kernel.required_workgroup_size,
            occupancy,
            needs_hostcall,
            needs_printf_buffer,
            descriptor: descriptor.map(|descriptor| Descriptor {
                entry_address: address.map(|address| address.wrapping_add_signed(descriptor.entry_offset)),
                granted_vgprs: processor.map(|processor| descriptor.granted_vgprs(processor)),
                granted_sgprs: processor.map(|processor| descriptor.granted_sgprs(processor)),
                rsrc: [descriptor.rsrc1, descriptor.rsrc2, descriptor.rsrc3],
                properties: descriptor.properties,
            }),
            backend: note.map(|note| if note.fallback.is_some() { Backend::Llvm } else { Backend::Fast }),
            fallback_reason: note.and_then(|note| note.fallback.clone()),
        }
    }
}

impl Binary {
    /// The kernel that a launch would run: the one that fits the selection's name best, or else the only one.
    ///
    /// The error is [`InspectError::NotFound`] or [`InspectError::Ambiguous`] if there is not exactly one.
    pub fn kernel(&self, selection: &Selection) -> Result<Kernel, InspectError> {
        let extracted = self.extract_for_launch(selection)?;
        let file = extracted.name(self);
        let damaged = |error| InspectError::damaged(&file, &error);
        let object = CodeObject::parse(&extracted.bytes).map_err(damaged)?;
        let mut metadata = object.metadata().map_err(damaged)?;
        let index = match choose_kernel(&metadata.kernels, selection.kernel.as_deref()) {
            Ok(index) => index,
            Err(ChoiceError::NotFound(message)) => return Err(InspectError::NotFound { file, message }),
            Err(ChoiceError::Ambiguous(message)) => return Err(InspectError::Ambiguous { file, message }),
        };
        metadata.kernels = vec![metadata.kernels.swap_remove(index)];
        Ok(Kernel::describe_all(&object, metadata).map_err(damaged)?.swap_remove(0))
    }
}
