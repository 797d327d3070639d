//! What the GPU says of itself.

use crate::abi::{ImageLimits, Properties};
use bytemuck::Zeroable;
use wavesmith::{Processor, Setting, Target};
use wavesmith_emu::image::Geometry;
use wavesmith_runtime::Board;

/// A compute unit has this many, and so has a work-group processor, which HIP counts in its place.
pub const SIMDS: u32 = 4;
pub const PITCH_ALIGNMENT: u64 = 256;
pub const PCI_BUS: &str = "0000:01:00.0";
/// All of `hipDeviceArch_t` but funnel shifts, extended barriers, surfaces and dynamic parallelism.
const FEATURES: u32 = 0b0_1001_0111_1111_1111;

fn padded<const SIZE: usize>(text: &str) -> [u8; SIZE] {
    std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(0))
}

/// Those that AMD's runtime gives. It leaves the others at zero.
fn image_limits(processor: Processor) -> ImageLimits {
    if !processor.has_emulated_images() {
        return ImageLimits::zeroed();
    }
    let [[row, ..], [buffer, ..], [width, height, _], volume, [layered_row, _, rows], planes] =
        [Geometry::D1, Geometry::D1Buffer, Geometry::D2, Geometry::D3, Geometry::D1Array, Geometry::D2Array]
            .map(|geometry| geometry.largest_size().map(|side| i32::try_from(side).unwrap_or(i32::MAX)));
    ImageLimits {
        texture_1d: row,
        texture_1d_linear: buffer,
        texture_2d: [width, height],
        texture_3d: volume,
        texture_1d_layered: [layered_row, rows],
        texture_2d_layered: planes,
        surface_1d: row,
        surface_2d: [width, height],
        surface_3d: volume,
        surface_1d_layered: [layered_row, rows],
        surface_2d_layered: planes,
        ..ImageLimits::zeroed()
    }
}

pub fn properties(target: Target) -> Properties {
    let (processor, board) = (target.processor(), Board::of(target.processor()));
    let (lanes, lds) = (processor.default_wave_size().lanes(), processor.lds_limit().into());
    let registers = processor.vgprs(processor.default_wave_size()).total * lanes * SIMDS;
    let waves = processor.max_waves_per_simd() * SIMDS;
    let units_in_one = if processor.has_workgroup_processors() { 2 } else { 1 };
    let (most_threads, memory) = (Processor::MAX_WORKGROUP_SIZE as i32, board.memory());
    Properties {
        name: padded(&format!("AMD {}", board.name)),
        uuid: padded(&format!("{:0>16}", processor.name())),
        gcn_arch_name: padded(&target.to_string()),
        major: processor.version().major.into(),
        minor: processor.version().minor.into(),
        arch: FEATURES,
        total_global_mem: memory,
        total_const_mem: i32::MAX as u64,
        integrated: board.gibibytes.is_none().into(),
        ecc_enabled: (target.sramecc() == Setting::On).into(),
        multi_processor_count: (board.compute_units / units_in_one) as i32,
        clock_rate: board.megahertz as i32 * 1000,
        clock_instruction_rate: Board::CLOCK_KILOHERTZ,
        memory_clock_rate: board.memory_megahertz as i32 * 1000,
        memory_bus_width: board.bus_bits as i32,
        l2_cache_size: board.l2_kibibytes as i32 * 1024,
        warp_size: lanes as i32,
        shared_mem_per_block: lds,
        shared_mem_per_block_optin: lds,
        shared_mem_per_multiprocessor: lds,
        max_shared_memory_per_multi_processor: lds,
        regs_per_block: registers as i32,
        regs_per_multiprocessor: registers as i32,
        max_threads_per_block: most_threads,
        max_threads_dim: [most_threads; 3],
        max_grid_size: [i32::MAX, 65535, 65535],
        max_threads_per_multi_processor: (waves * lanes) as i32,
        max_blocks_per_multi_processor: waves as i32,
        mem_pitch: i32::MAX as u64,
        image_limits: image_limits(processor),
        texture_alignment: PITCH_ALIGNMENT,
        texture_pitch_alignment: PITCH_ALIGNMENT,
        surface_alignment: PITCH_ALIGNMENT,
        pci_bus_id: 1,
        async_engine_count: 2,
        can_map_host_memory: 1,
        can_use_host_pointer_for_registered_mem: 1,
        concurrent_kernels: 1,
        concurrent_managed_access: 1,
        cooperative_launch: 1,
        cooperative_multi_device_launch: 1,
        device_overlap: 1,
        global_l1_cache_supported: 1,
        host_native_atomic_supported: 1,
        host_register_supported: 1,
        is_large_bar: 1,
        local_l1_cache_supported: 1,
        managed_memory: 1,
        memory_pools_supported: 1,
        stream_priorities_supported: 1,
        unified_addressing: 1,
        ..Properties::zeroed()
    }
}

/// The value of a `hipDeviceAttribute_t`.
pub fn attribute(gpu: &Properties, processor: Processor, attribute: u32) -> Option<i32> {
    let size = |bytes: u64| i32::try_from(bytes).unwrap_or(i32::MAX);
    Some(match attribute {
        0 => gpu.ecc_enabled,
        2 => gpu.async_engine_count,
        3 => gpu.can_map_host_memory,
        4 => gpu.can_use_host_pointer_for_registered_mem,
        5 => gpu.clock_rate,
        8 => gpu.concurrent_kernels,
        9 => gpu.concurrent_managed_access,
        10 => gpu.cooperative_launch,
        11 => gpu.cooperative_multi_device_launch,
        12 => gpu.device_overlap,
        14 => gpu.global_l1_cache_supported,
        15 => gpu.host_native_atomic_supported,
        16 => gpu.integrated,
        19 => gpu.l2_cache_size,
        20 => gpu.local_l1_cache_supported,
        23 => gpu.major,
        24 => gpu.managed_memory,
        25 => gpu.max_blocks_per_multi_processor,
        26..=28 => gpu.max_threads_dim[attribute as usize - 26],
        29..=31 => gpu.max_grid_size[attribute as usize - 29],
        32 => gpu.image_limits.surface_1d,
        39 => gpu.image_limits.texture_1d,
        41 => gpu.image_limits.texture_1d_linear,
        43 | 44 => gpu.image_limits.texture_2d[attribute as usize - 43],
        49..=51 => gpu.image_limits.texture_3d[attribute as usize - 49],
        55 | 56 => gpu.max_threads_per_block,
        57 => gpu.max_threads_per_multi_processor,
        58 => size(gpu.mem_pitch),
        59 => gpu.memory_bus_width,
        60 => gpu.memory_clock_rate,
        61 => gpu.minor,
        63 | 10015 => gpu.multi_processor_count,
        67 => gpu.pci_bus_id,
        71 => gpu.regs_per_block,
        72 => gpu.regs_per_multiprocessor,
        74 | 75 => size(gpu.shared_mem_per_block),
        76 | 10002 => size(gpu.shared_mem_per_multiprocessor),
        78 => gpu.stream_priorities_supported,
        79 => size(gpu.surface_alignment),
        81 => size(gpu.texture_alignment),
        82 => size(gpu.texture_pitch_alignment),
        83 => size(gpu.total_const_mem),
        84 => size(gpu.total_global_mem),
        85 => gpu.unified_addressing,
        87 => gpu.warp_size,
        88 => gpu.memory_pools_supported,
        90 => gpu.host_register_supported,
        10000 | 10017 => gpu.clock_instruction_rate,
        10011 => gpu.is_large_bar,
        // Streams can wait for values, memory is fine-grained, and the GPU is one die.
        10013 | 10016 | 10018 => 1,
        10014 => processor.has_emulated_images().into(),
        10019 => processor.vgprs(processor.default_wave_size()).addressable as i32,
        // What the GPU lacks, such as cubes and virtual memory.
        ..=92 | 10000..=10020 => 0,
        _ => return None,
    })
}
