use crate::Result;
use crate::reader::Reader;
use wavesmith_target::{Generation, Processor, WaveSize};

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

/// A run of bits in one of the descriptor's words.
#[derive(Clone, Copy)]
struct Bits {
    shift: u32,
    width: u32,
}

const RSRC1_VGPR_BLOCKS: Bits = Bits { shift: 0, width: 6 };
const RSRC1_SGPR_BLOCKS: Bits = Bits { shift: 6, width: 4 };
const RSRC2_PRIVATE_SEGMENT: Bits = Bits { shift: 0, width: 1 };
const RSRC3_ACCUM_OFFSET: Bits = Bits { shift: 0, width: 6 };
const RSRC3_NAMED_BARRIER_BLOCKS: Bits = Bits { shift: 14, width: 3 };
const PROPERTY_DYNAMIC_STACK: u16 = 1 << 11;

const SGPRS_PER_BLOCK: u32 = 8;
const ACCUM_OFFSET_GRANULE: u32 = 4;
const NAMED_BARRIERS_PER_BLOCK: u32 = 4;

impl Bits {
    fn largest(self) -> u32 {
        (1 << self.width) - 1
    }

    fn get(self, word: u32) -> u32 {
        word >> self.shift & self.largest()
    }

    /// Makes the field at least `value`, or as large as it can be.
    fn raise(self, word: &mut u32, value: u32) {
        let raised = self.get(*word).max(value.min(self.largest()));
        *word = *word & !(self.largest() << self.shift) | raised << self.shift;
    }
}

fn bits(word: impl Into<u32>, shift: u32, width: u32) -> u32 {
    Bits { shift, width }.get(word.into())
}

/// Registers are counted in blocks, less one.
fn blocks(count: u32, granule: u32) -> u32 {
    count.max(1).div_ceil(granule) - 1
}

impl KernelDescriptor {
    /// The size in bytes.
    pub const SIZE: usize = 64;
    /// A kernel's first instruction is at a multiple of this.
    pub const ENTRY_ALIGNMENT: u64 = 256;
    /// The most named barriers that a kernel can ask for.
    pub const MAX_NAMED_BARRIERS: u32 = 16;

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

    /// Writes the descriptor over `bytes`. The reserved bytes are left as they are.
    pub fn write(&self, bytes: &mut [u8; Self::SIZE]) {
        let mut put = |offset: usize, field: &[u8]| bytes[offset..][..field.len()].copy_from_slice(field);
        put(0, &self.group_segment_size.to_le_bytes());
        put(4, &self.private_segment_size.to_le_bytes());
        put(8, &self.kernarg_size.to_le_bytes());
        put(16, &self.entry_offset.to_le_bytes());
        put(44, &self.rsrc3.to_le_bytes());
        put(48, &self.rsrc1.to_le_bytes());
        put(52, &self.rsrc2.to_le_bytes());
        put(56, &self.properties.to_le_bytes());
        put(58, &self.kernarg_preload.to_le_bytes());
    }

    /// The wave size.
    pub fn wave_size(&self) -> WaveSize {
        if bits(self.properties, 10, 1) != 0 { WaveSize::Wave32 } else { WaveSize::Wave64 }
    }

    /// The VGPRs granted to each lane. Where AGPRs share their register file, they are included.
    pub fn granted_vgprs(&self, processor: Processor) -> u32 {
        (RSRC1_VGPR_BLOCKS.get(self.rsrc1) + 1) * processor.vgpr_encoding_granule(self.wave_size())
    }

    /// The SGPRs granted to each wave, VCC and the other special ones included. From gfx10 on it is always 128.
    pub fn granted_sgprs(&self, processor: Processor) -> u32 {
        if processor.has_fixed_sgprs() {
            128
        } else {
            (RSRC1_SGPR_BLOCKS.get(self.rsrc1) + 1) * SGPRS_PER_BLOCK
        }
    }

    /// The first of the granted VGPRs that is an AGPR, on processors with one file for both.
    pub fn accum_offset(&self, processor: Processor) -> Option<u32> {
        processor.has_unified_vgprs().then(|| (RSRC3_ACCUM_OFFSET.get(self.rsrc3) + 1) * ACCUM_OFFSET_GRANULE)
    }

    /// How many VGPRs the kernel can name, and how many AGPRs.
    pub fn usable_vgprs_and_agprs(&self, processor: Processor) -> (u32, u32) {
        let granted = self.granted_vgprs(processor);
        match self.accum_offset(processor) {
            Some(offset) => (granted.min(offset), granted.saturating_sub(offset)),
            None => (granted, if processor.has_separate_agprs() { granted } else { 0 }),
        }
    }

    /// The SGPRs that a wave really gets, the special ones included. Hardware rounds the grant up.
    pub fn allocated_sgprs(&self, processor: Processor) -> u32 {
        self.granted_sgprs(processor).next_multiple_of(processor.sgprs().granule)
    }

    /// Whether the kernel asks for this value.
    pub fn wants(&self, sgpr: UserSgpr) -> bool {
        bits(self.properties, sgpr as u32, 1) != 0
    }

    /// The number of user SGPRs, preloaded arguments included. The system's SGPRs follow them.
    pub fn user_sgpr_count(&self, processor: Processor) -> u32 {
        bits(self.rsrc2, 1, if processor.has_32_user_sgprs() { 6 } else { 5 })
    }

    /// The 32-bit words of the arguments that are preloaded into the last user SGPRs.
    pub fn preloaded_words(&self) -> std::ops::Range<u32> {
        let start = bits(self.kernarg_preload, 7, 9);
        start..start + bits(self.kernarg_preload, 0, 7)
    }

    /// How much of the kernel's code firmware skips when it preloads arguments. That code loads them otherwise.
    pub fn bytes_skipped_after_preload(&self) -> u64 {
        if self.preloaded_words().is_empty() { 0 } else { 256 }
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
        RSRC2_PRIVATE_SEGMENT.get(self.rsrc2) != 0
    }

    /// Whether the stack can outgrow `private_segment_size`.
    pub fn uses_dynamic_stack(&self) -> bool {
        self.properties & PROPERTY_DYNAMIC_STACK != 0
    }

    /// The low byte of the `MODE` register: two bits each for 32-bit rounding, 16- and 64-bit
    /// rounding, 32-bit denormals, and 16- and 64-bit denormals.
    pub fn float_mode(&self) -> u8 {
        bits(self.rsrc1, 12, 8) as u8
    }

    /// Whether clamping turns NaN into 0. From gfx12 on there is no such setting.
    pub fn dx10_clamp(&self, processor: Processor) -> Option<bool> {
        processor.has_ieee_and_dx10_modes().then(|| bits(self.rsrc1, 21, 1) != 0)
    }

    /// Whether signalling NaNs are quieted. From gfx12 on there is no such setting.
    pub fn ieee_mode(&self, processor: Processor) -> Option<bool> {
        processor.has_ieee_and_dx10_modes().then(|| bits(self.rsrc1, 23, 1) != 0)
    }

    /// Whether a 16-bit result that overflows becomes the largest finite value.
    pub fn fp16_overflow_clamps(&self) -> bool {
        bits(self.rsrc1, 26, 1) != 0
    }

    /// Whether a work-group may spread over both compute units of a work-group processor.
    pub fn wgp_mode(&self) -> bool {
        bits(self.rsrc1, 29, 1) != 0
    }

    /// Whether loads leave their counter in order. Before gfx10 there is no such setting.
    pub fn memory_ordered(&self, processor: Processor) -> Option<bool> {
        processor.has_memory_order_setting().then(|| bits(self.rsrc1, 30, 1) != 0)
    }
}

/// How a kernel wants its waves to start.
#[derive(Clone, Copy, Debug)]
pub struct KernelStart<'a> {
    /// The size of a wave.
    pub wave_size: WaveSize,
    /// Whether a work-group may spread over both compute units of a work-group processor.
    pub wgp_mode: bool,
    /// Whether single precision flushes denormals.
    pub flushes_denormals: bool,
    /// The values in its first SGPRs.
    pub user_sgprs: &'a [UserSgpr],
    /// The registers that those take, with any padding.
    pub user_sgpr_count: u32,
    /// Which of its work-group's x, y and z it asks for.
    pub workgroup_ids: [bool; 3],
    /// How many of the work-item's x, y and z it asks for.
    pub workitem_id_dimensions: u32,
    /// The bytes of its code, some of which are fetched ahead from gfx11 on.
    pub code_size: u32,
}

impl KernelDescriptor {
    /// One with LLVM's usual modes, which has no memory and the fewest registers so far.
    pub fn new(processor: Processor, start: &KernelStart<'_>) -> Self {
        const CACHE_LINE: u32 = 128;
        let bit = |is_set: bool, position: u32| u32::from(is_set) << position;
        let (has_modes, is_rdna) =
            (processor.has_ieee_and_dx10_modes(), processor.has_memory_order_setting());
        let denormals = if start.flushes_denormals { 0b1100 } else { 0b1111 };
        let [x, y, z] = start.workgroup_ids;
        let most_prefetched = match processor.generation() {
            Generation::Gfx11 => 63,
            Generation::Gfx12 => 255,
            _ => 0,
        };
        let wanted = start.user_sgprs.iter().map(|&sgpr| 1 << sgpr as u16).sum::<u16>();
        Self {
            rsrc1: denormals << 16
                | bit(has_modes, 21)
                | bit(has_modes, 23)
                | bit(start.wgp_mode, 29)
                | bit(is_rdna, 30)
                | bit(is_rdna, 31),
            rsrc2: start.user_sgpr_count << 1
                | bit(x, 7)
                | bit(y, 8)
                | bit(z, 9)
                | (start.workitem_id_dimensions - 1) << 11,
            rsrc3: start.code_size.div_ceil(CACHE_LINE).min(most_prefetched) << 4,
            properties: wanted | bit(start.wave_size == WaveSize::Wave32, 10) as u16,
            ..Self::default()
        }
    }
}

/// Ways to ask for more. None of them lowers what the descriptor already asks for.
impl KernelDescriptor {
    /// The most that [`grant_vgprs`](Self::grant_vgprs) can grant.
    pub fn max_grantable_vgprs(&self, processor: Processor) -> u32 {
        (RSRC1_VGPR_BLOCKS.largest() + 1) * processor.vgpr_encoding_granule(self.wave_size())
    }

    /// Asks for `count` VGPRs. Where AGPRs share their register file, they are included.
    pub fn grant_vgprs(&mut self, processor: Processor, count: u32) {
        let granule = processor.vgpr_encoding_granule(self.wave_size());
        RSRC1_VGPR_BLOCKS.raise(&mut self.rsrc1, blocks(count, granule));
    }

    /// Asks for `count` SGPRs, VCC and the other special ones included.
    pub fn grant_sgprs(&mut self, processor: Processor, count: u32) {
        if !processor.has_fixed_sgprs() {
            RSRC1_SGPR_BLOCKS.raise(&mut self.rsrc1, blocks(count, SGPRS_PER_BLOCK));
        }
    }

    /// Moves the first AGPR up so that `vgprs` VGPRs fit below it, on processors with one file for both.
    pub fn raise_accum_offset(&mut self, processor: Processor, vgprs: u32) {
        if processor.has_unified_vgprs() {
            RSRC3_ACCUM_OFFSET.raise(&mut self.rsrc3, blocks(vgprs, ACCUM_OFFSET_GRANULE));
        }
    }

    /// Asks for `count` named barriers, on processors that have them.
    pub fn grant_named_barriers(&mut self, processor: Processor, count: u32) {
        if processor.has_named_barriers() {
            RSRC3_NAMED_BARRIER_BLOCKS.raise(&mut self.rsrc3, count.div_ceil(NAMED_BARRIERS_PER_BLOCK));
        }
    }

    /// Has scratch memory set up.
    pub fn enable_private_segment(&mut self) {
        RSRC2_PRIVATE_SEGMENT.raise(&mut self.rsrc2, 1);
    }

    /// Says that the stack can outgrow `private_segment_size`.
    pub fn enable_dynamic_stack(&mut self) {
        self.properties |= PROPERTY_DYNAMIC_STACK;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writing_restores_every_byte_that_is_not_reserved() {
        let original: [u8; 64] = std::array::from_fn(|index| index as u8 + 1);
        let mut written = [0; 64];
        KernelDescriptor::parse(&original).unwrap().write(&mut written);
        let mut expected = original;
        for reserved in [12..16, 24..44, 60..64] {
            expected[reserved].fill(0);
        }
        assert_eq!(written, expected);
    }

    #[test]
    fn grants_round_up_and_never_fall() {
        let gfx90a = Processor::from_name("gfx90a").unwrap();
        let mut descriptor = KernelDescriptor::default();
        for count in [41, 3] {
            descriptor.grant_vgprs(gfx90a, count);
            descriptor.grant_sgprs(gfx90a, count);
            descriptor.raise_accum_offset(gfx90a, count);
            assert_eq!((descriptor.granted_vgprs(gfx90a), descriptor.granted_sgprs(gfx90a)), (48, 48));
            assert_eq!(descriptor.accum_offset(gfx90a), Some(44));
        }
    }
}
