//! The metadata's tree, with the keys that LLVM writes.

use crate::{
    context::{Context, Platform},
    lower::Layout,
};
use wavesmith_object::{KernelDescriptor, Value};
use wavesmith_target::CodeObjectVersion;

type Entries = Vec<(&'static str, Value<'static>)>;

/// The hidden arguments before this offset describe the grid. A runtime fills them all or none.
const GRID_ARGUMENTS_END: u32 = 72;

fn number(value: u32) -> Value<'static> {
    Value::Unsigned(value.into())
}

fn text(text: impl Into<Vec<u8>>) -> Value<'static> {
    Value::Text(text.into().into())
}

fn map(mut entries: Entries) -> Value<'static> {
    entries.sort_by_key(|(key, _)| *key);
    Value::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

fn argument(mut entries: Entries, offset: u32, size: u32) -> Value<'static> {
    entries.extend([(".offset", number(offset)), (".size", number(size))]);
    map(entries)
}

/// `hidden` has the offsets of the hidden dwords that the kernel reads.
pub fn of_kernel(
    context: &Context<'_>,
    descriptor: &KernelDescriptor,
    layout: &Layout,
    hidden: &[u32],
    [sgprs, vgprs]: [u32; 2],
) -> Value<'static> {
    let (kernel, processor) = (context.kernel, context.processor());
    let mut arguments: Vec<_> =
        kernel.arguments.iter().map(|it| argument(it.metadata.clone(), it.offset, it.size)).collect();
    for it in context.platform.version.hidden_arguments().filter(|_| !hidden.is_empty()) {
        let is_read = hidden.iter().any(|dword| (it.offset..it.offset + it.size).contains(dword));
        if it.offset < GRID_ARGUMENTS_END
            || is_read
            || (it.name == "hidden_dynamic_lds_size" && layout.has_dynamic_lds)
        {
            arguments.push(argument(
                vec![(".value_kind", text(it.name))],
                context.hidden_start() + it.offset,
                it.size,
            ));
        }
    }
    let align =
        kernel.arguments.iter().map(|it| it.align).fold(if hidden.is_empty() { 4 } else { 8 }, u32::max);
    let mut entries = kernel.metadata.clone();
    entries.extend([
        (".args", Value::List(arguments)),
        (".name", text(kernel.name.as_str())),
        (".symbol", text(format!("{}.kd", kernel.name))),
        (".group_segment_fixed_size", number(descriptor.group_segment_size)),
        (".private_segment_fixed_size", number(descriptor.private_segment_size)),
        (".kernarg_segment_size", number(descriptor.kernarg_size)),
        (".kernarg_segment_align", number(align)),
        (".max_flat_workgroup_size", number(kernel.largest_group)),
        (".wavefront_size", number(context.platform.wave_size.lanes())),
        (".sgpr_count", number(sgprs)),
        (".vgpr_count", number(vgprs)),
        (".sgpr_spill_count", number(0)),
        (".vgpr_spill_count", number(0)),
    ]);
    entries.extend(
        kernel.required_group_size.map(|size| (".reqd_workgroup_size", Value::List(size.map(number).into()))),
    );
    entries.extend(processor.has_unified_vgprs().then(|| (".agpr_count", number(0))));
    if context.platform.version != CodeObjectVersion::V4 {
        entries.push((".uses_dynamic_stack", Value::Bool(false)));
        entries.extend(kernel.has_uniform_groups.then(|| (".uniform_work_group_size", number(1))));
        entries.extend(
            processor
                .has_workgroup_processors()
                .then(|| (".workgroup_processor_mode", number(kernel.wgp_mode.into()))),
        );
    }
    map(entries)
}

pub fn of_object(
    platform: Platform,
    kernels: Vec<Value<'static>>,
    printf_formats: &[&[u8]],
) -> Value<'static> {
    let minor = if platform.version == CodeObjectVersion::V4 { 1 } else { 2 };
    let mut entries = vec![
        ("amdhsa.kernels", Value::List(kernels)),
        ("amdhsa.target", text(platform.target.isa_name())),
        ("amdhsa.version", Value::List(vec![number(1), number(minor)])),
    ];
    if !printf_formats.is_empty() {
        entries.push((
            "amdhsa.printf",
            Value::List(printf_formats.iter().map(|&format| text(format)).collect()),
        ));
    }
    map(entries)
}
