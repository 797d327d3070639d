//! A finished kernel, and its descriptor.

use super::metadata;
use crate::{
    context::Context,
    finish::Code,
    lower::Layout,
    machine::{Bank, Inputs},
    source::Kernel,
};
use wavesmith_object::{KernelDescriptor, KernelStart, Value};

/// A kernel's code, and what describes it.
#[derive(Debug)]
pub struct CompiledKernel<'a> {
    pub(super) source: &'a Kernel,
    pub(super) code: Code,
    pub(super) descriptor: KernelDescriptor,
    pub(super) metadata: Value<'static>,
}

impl<'a> CompiledKernel<'a> {
    /// `registers` are counts by [`Bank`].
    pub(crate) fn new(
        context: &Context<'a>,
        code: Code,
        layout: &Layout,
        inputs: &Inputs,
        registers: [u32; 2],
    ) -> Self {
        let processor = context.processor();
        let (sgprs, mut vgprs) =
            (registers[Bank::Scalar as usize] + processor.special_sgprs(), registers[Bank::Vector as usize]);
        // The amount of a 64-bit shift may not be in the last VGPR.
        if processor.has_wide_shift_bug() && code.last_shift_amount == Some(vgprs as u16 - 1) {
            vgprs += 1;
        }
        let mut descriptor = KernelDescriptor::new(
            processor,
            &KernelStart {
                wave_size: context.platform.wave_size,
                wgp_mode: context.wgp_mode(),
                flushes_denormals: context.kernel.flushes_denormals,
                user_sgprs: &inputs.user_sgprs,
                user_sgpr_count: inputs.user_sgpr_count,
                workgroup_ids: inputs.group_ids,
                workitem_id_dimensions: inputs.item_dimensions,
                code_size: code.bytes.len() as u32,
            },
        );
        descriptor.group_segment_size = layout.lds_size;
        descriptor.private_segment_size = layout.scratch_size;
        descriptor.kernarg_size = context.arguments_size(&inputs.hidden);
        descriptor.grant_sgprs(processor, sgprs);
        descriptor.grant_vgprs(processor, vgprs);
        descriptor.raise_accum_offset(processor, vgprs);
        if layout.scratch_size > 0 {
            descriptor.enable_private_segment();
        }
        let metadata = metadata::of_kernel(context, &descriptor, layout, &inputs.hidden, [sgprs, vgprs]);
        Self { source: context.kernel, code, descriptor, metadata }
    }

    /// What it was made from.
    pub fn source(&self) -> &'a Kernel {
        self.source
    }

    /// The instructions, in which distances to variables are still zero.
    pub fn bytes(&self) -> &[u8] {
        &self.code.bytes
    }

    /// Its descriptor, without the distance to the code.
    pub fn descriptor(&self) -> KernelDescriptor {
        self.descriptor
    }

    /// The indices of the variables in global memory whose addresses it takes.
    pub fn variables(&self) -> impl Iterator<Item = u32> {
        self.code.references.iter().map(|reference| reference.variable)
    }
}
