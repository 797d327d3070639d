use crate::Result;
use crate::reader::Reader;
use wavesmith_target::{Processor, WaveSize};

/// The 64 bytes that tell the GPU how to start a kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelDescriptor {
    /// Bytes of LDS for each work-group, without what a launch adds.
    pub group_segment_size: u32,
    /// Bytes of scratch for each work-item, without a dynamic stack.
    pub private_segment_size: u32,
    /// Bytes of arguments, hidden ones included.
    pub kernarg_size: u32,
    /// The distance from the descriptor to the first instruction. It is 0 until linking.
    pub entry_offset: i64,
    /// `COMPUTE_PGM_RSRC1`.
    pub rsrc1: u32,
    /// `COMPUTE_PGM_RSRC2`.
    pub rsrc2: u32,
    /// `COMPUTE_PGM_RSRC3`.
    pub rsrc3: u32,
    /// The kernel code properties.
    pub properties: u16,
    /// Which arguments are loaded into SGPRs before the kernel starts.
    pub kernarg_preload: u16,
}

/// A value that a kernel can ask to find in its first SGPRs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum UserSgpr {
    PrivateSegmentBuffer,
    DispatchPtr,
    QueuePtr,
    KernargSegmentPtr,
    DispatchId,
    FlatScratchInit,
    PrivateSegmentSize,
}

impl UserSgpr {
    /// All of them, in the order in which they are laid out.
    pub const ALL: [Self; 7] = [
        Self::PrivateSegmentBuffer,
        Self::DispatchPtr,
        Self::QueuePtr,
        Self::KernargSegmentPtr,
        Self::DispatchId,
        Self::FlatScratchInit,
        Self::PrivateSegmentSize,
    ];

    /// The number of registers that it takes.
    pub fn registers(self) -> u32 {
        match self {
            Self::PrivateSegmentBuffer => 4,
            Self::PrivateSegmentSize => 1,
            _ => 2,
        }
    }
}

fn bits(word: impl Into<u32>, shift: u32, width: u32) -> u32 {
    word.into() >> shift & ((1 << width) - 1)
}

fn is_gfx125(processor: Processor) -> bool {
    let version = processor.version();
    (version.major, version.minor) == (12, 5)
}

impl KernelDescriptor {
    /// The size in bytes.
    pub const SIZE: usize = 64;

    /// Reads a descriptor from the start of `bytes`.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        Self::read(Reader::new(bytes, 0))
    }

    pub(crate) fn read(mut bytes: Reader<'_>) -> Result<Self> {
        let mut fields = bytes.take("kernel descriptor", Self::SIZE as u64)?;
        let group_segment_size = fields.u32("GROUP_SEGMENT_FIXED_SIZE")?;
        let private_segment_size = fields.u32("PRIVATE_SEGMENT_FIXED_SIZE")?;
        let kernarg_size = fields.u32("KERNARG_SIZE")?;
        fields.skip(4);
        let entry_offset = fields.u64("KERNEL_CODE_ENTRY_BYTE_OFFSET")? as i64;
        fields.skip(20);
        Ok(Self {
            group_segment_size,
            private_segment_size,
            kernarg_size,
            entry_offset,
            rsrc3: fields.u32("COMPUTE_PGM_RSRC3")?,
            rsrc1: fields.u32("COMPUTE_PGM_RSRC1")?,
            rsrc2: fields.u32("COMPUTE_PGM_RSRC2")?,
            properties: fields.u16("kernel code properties")?,
            kernarg_preload: fields.u16("KERNARG_PRELOAD_SPEC")?,
        })
    }

    /// The wave size.
    pub fn wave_size(&self) -> WaveSize {
        if bits(self.properties, 10, 1) != 0 { WaveSize::Wave32 } else { WaveSize::Wave64 }
    }

    /// The VGPRs granted to each lane. Where AGPRs share their register file, they are included.
    pub fn granted_vgprs(&self, processor: Processor) -> u32 {
        (bits(self.rsrc1, 0, 6) + 1) * processor.vgpr_encoding_granule(self.wave_size())
    }

    /// The SGPRs granted to each wave, VCC and its kin included. From gfx10 on it is always 128.
    pub fn granted_sgprs(&self, processor: Processor) -> u32 {
        if processor.version().major >= 10 { 128 } else { (bits(self.rsrc1, 6, 4) + 1) * 8 }
    }

    /// The first of the granted VGPRs that is an AGPR, on processors with one file for both.
    pub fn accum_offset(&self, processor: Processor) -> Option<u32> {
        processor.has_unified_vgprs().then(|| (bits(self.rsrc3, 0, 6) + 1) * 4)
    }

    /// Whether the kernel asks for this value.
    pub fn wants(&self, sgpr: UserSgpr) -> bool {
        bits(self.properties, sgpr as u32, 1) != 0
    }

    /// The number of user SGPRs, preloaded arguments included. The system's SGPRs follow them.
    pub fn user_sgpr_count(&self, processor: Processor) -> u32 {
        bits(self.rsrc2, 1, if is_gfx125(processor) { 6 } else { 5 })
    }

    /// The 32-bit words of the arguments that are preloaded into the last user SGPRs.
    pub fn preloaded_words(&self) -> std::ops::Range<u32> {
        let start = bits(self.kernarg_preload, 7, 9);
        start..start + bits(self.kernarg_preload, 0, 7)
    }

    /// Whether the kernel asks for its work-group's x, y and z.
    pub fn wants_workgroup_id(&self) -> [bool; 3] {
        [7, 8, 9].map(|bit| bits(self.rsrc2, bit, 1) != 0)
    }

    /// Whether the kernel asks for the work-group information SGPR.
    pub fn wants_workgroup_info(&self) -> bool {
        bits(self.rsrc2, 10, 1) != 0
    }

    /// How many of the work-item's x, y and z the kernel asks for.
    pub fn workitem_id_dimensions(&self) -> u32 {
        (bits(self.rsrc2, 11, 2) + 1).min(3)
    }

    /// Whether scratch memory is set up.
    pub fn uses_private_segment(&self) -> bool {
        bits(self.rsrc2, 0, 1) != 0
    }

    /// Whether the stack can outgrow `private_segment_size`.
    pub fn uses_dynamic_stack(&self) -> bool {
        bits(self.properties, 11, 1) != 0
    }

    /// The low byte of the `MODE` register: two bits each for 32-bit rounding, 16- and 64-bit
    /// rounding, 32-bit denormals, and 16- and 64-bit denormals.
    pub fn float_mode(&self) -> u8 {
        bits(self.rsrc1, 12, 8) as u8
    }

    /// Whether clamping turns NaN into 0. From gfx12 on there is no such setting.
    pub fn dx10_clamp(&self, processor: Processor) -> Option<bool> {
        (processor.version().major < 12).then(|| bits(self.rsrc1, 21, 1) != 0)
    }

    /// Whether signalling NaNs are quieted. From gfx12 on there is no such setting.
    pub fn ieee_mode(&self, processor: Processor) -> Option<bool> {
        (processor.version().major < 12).then(|| bits(self.rsrc1, 23, 1) != 0)
    }

    /// Whether a 16-bit result that overflows becomes the largest finite value.
    pub fn fp16_overflow_clamps(&self) -> bool {
        bits(self.rsrc1, 26, 1) != 0
    }

    /// Whether a work-group may spread over both compute units of a work-group processor.
    pub fn wgp_mode(&self) -> bool {
        bits(self.rsrc1, 29, 1) != 0
    }
}
