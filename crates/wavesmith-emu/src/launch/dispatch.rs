//! A launch that has been checked against its kernel: what a runtime would put in the queue.

use super::{images::ImageArgument, shape::Shape};
use crate::{
    RunError, Warning,
    code::Code,
    load::LoadedKernel,
    memory::{PRIVATE_APERTURE, SHARED_APERTURE, Slot},
};
use wavesmith_check::WorkItem;
use wavesmith_object::{Hidden, demangle};

pub struct Dispatch<'m> {
    pub kernel: &'m LoadedKernel,
    pub shape: Shape,
    /// The index of the first instruction.
    pub entry: usize,
    pub lds_size: u32,
    pub scratch_size: u32,
    pub kernargs: Vec<u8>,
    /// For each `local` argument: its number, and where it lies in LDS.
    pub locals: Vec<(usize, std::ops::Range<u32>)>,
    pub images: Vec<ImageArgument>,
    pub id: u64,
    pub is_cooperative: bool,
    /// Whether a runtime other than the emulator has supplied the hidden arguments.
    pub is_from_queue: bool,
}

impl Dispatch<'_> {
    /// The image that was given as this argument.
    pub fn image(&self, index: usize) -> Option<&ImageArgument> {
        self.images.iter().find(|image| image.index == index)
    }

    pub fn find_entry(&mut self, code: &Code) -> Result<(), RunError> {
        self.entry = code.index_in_file(self.kernel.entry).ok_or_else(|| {
            let name = demangle(&self.kernel.metadata.name);
            RunError::Load(format!("kernel '{name}' does not start at an instruction"))
        })?;
        Ok(())
    }

    /// Whether the kernel wants this hidden argument from the emulator.
    pub fn needs(&self, hidden: Hidden) -> bool {
        !self.is_from_queue && self.kernel.metadata.hidden(hidden).is_some()
    }

    pub fn waves_per_group(&self) -> usize {
        (self.shape.block.iter().product::<u32>() as usize).div_ceil(self.kernel.machine.lanes())
    }

    pub fn work_item(&self, group: [u32; 3], wave: u32, lane: u32) -> WorkItem {
        let mut item = WorkItem::default();
        (item.work_group, item.wave, item.lane) = (group, wave, lane);
        item.local_id = self.shape.local_id(group, wave * self.kernel.machine.lanes() as u32 + lane);
        item.global_id = [0, 1, 2].map(|axis| {
            let first = u64::from(group[axis]) * u64::from(self.shape.block[axis]);
            self.shape.offset[axis].wrapping_add(first + u64::from(item.local_id[axis]))
        });
        item
    }

    /// The bytes of scratch that one work-group has.
    pub fn scratch_per_group(&self) -> u64 {
        (self.waves_per_group() * self.kernel.machine.lanes()) as u64 * u64::from(self.scratch_size)
    }

    /// About how much of the host's memory one work-group takes.
    pub fn memory_per_group(&self) -> u64 {
        // Scalar registers and the emulator's own state.
        const WAVE_OVERHEAD: usize = 4 << 10;
        let machine = &self.kernel.machine;
        let wave = 4 * machine.lanes() * usize::from(machine.vgprs + machine.agprs) + WAVE_OVERHEAD;
        (self.waves_per_group() * wave) as u64 + self.scratch_per_group() + u64::from(self.lds_size)
    }

    pub fn warning(&self) -> Option<Warning> {
        (self.kernel.metadata.uniform_work_group_size && self.shape.remainders() != [0; 3])
            .then_some(Warning::NonUniformLaunch)
    }

    /// The AQL kernel dispatch packet.
    pub fn packet(&self) -> Vec<u8> {
        const KERNEL_DISPATCH: u16 = 2;
        const BARRIER_AND_SYSTEM_FENCES: u16 = 1 << 8 | 2 << 9 | 2 << 11;
        let Shape { dimensions, block, items, .. } = self.shape;
        let [x, y, z] = block.map(|size| size as u16);
        let words = [KERNEL_DISPATCH | BARRIER_AND_SYSTEM_FENCES, dimensions, x, y, z, 0];
        let dwords = [items[0], items[1], items[2], self.scratch_size, self.lds_size];
        let pointers = [self.kernel.descriptor_address, Slot::Kernargs.base(), 0, 0];
        [bytemuck::bytes_of(&words), bytemuck::bytes_of(&dwords), bytemuck::bytes_of(&pointers)].concat()
    }

    /// What the device library reads to find its place among the grids of a cooperative launch, which are one here.
    pub fn grid_sync(&self) -> Vec<u8> {
        const SHARED_BY_GRIDS: u64 = 48;
        let items: u64 = self.shape.items.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        let (grid_id_and_count, items_before, barrier) = (1 << 32, 0, 0);
        let shared = Slot::GridSync.base() + SHARED_BY_GRIDS;
        let words = [shared, grid_id_and_count, items_before, items, barrier, self.shape.group_count(), 0];
        bytemuck::bytes_of(&words).to_vec()
    }

    /// The queue, of which kernels read only the apertures.
    pub fn queue() -> Vec<u8> {
        let mut dwords = [0; 64];
        (dwords[16], dwords[17]) = (SHARED_APERTURE, PRIVATE_APERTURE);
        bytemuck::bytes_of(&dwords).to_vec()
    }
}
