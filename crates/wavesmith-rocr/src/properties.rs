//! What the system, its agents and the GPU's instruction set say of themselves.

use crate::{
    abi::{Agent, Answer, Handle},
    gpu::Gpu,
    signal,
};
use std::thread;
use wavesmith::{Processor, Setting};
use wavesmith_emu::image::{Geometry, ImageLayout};
use wavesmith_runtime::Board;

pub const ISA: Handle = 0x300;
pub const QUEUE_SIZES: std::ops::RangeInclusive<u32> = 64..=128 << 10;
pub const COPY_ENGINES: u32 = 2;
pub const IMAGES_EXTENSION: u16 = 1;
pub const LOADER_EXTENSION: u16 = 0x201;

/// That of HSA's runtime specification.
const VERSION: [u16; 2] = [1, 18];
const EXTENSIONS_VERSION: [u16; 2] = [1, 15];
const LARGE_MODEL: u32 = 1;
const ROUND_TO_NEAREST: u32 = 2;
const MOST_ITEMS: u32 = Processor::MAX_WORKGROUP_SIZE;
const MOST_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
const MOST_FBARRIERS: u32 = 32;
const PCI_BUS: u32 = 1;

pub fn has_extension(gpu: &Gpu, extension: u16) -> bool {
    match extension {
        IMAGES_EXTENSION => ImageLayout::check_processor(gpu.processor()).is_ok(),
        other => other == LOADER_EXTENSION,
    }
}

fn extensions(gpu: &Gpu) -> Answer {
    let bit = |byte: usize, bit: usize| u8::from(has_extension(gpu, (8 * byte + bit) as u16)) << bit;
    let bits: [u8; 128] = std::array::from_fn(|byte| (0..8).map(|it| bit(byte, it)).sum());
    Answer::of(bits)
}

/// By `hsa_system_info_t`.
pub fn of_system(gpu: &Gpu, attribute: u32) -> Option<Answer> {
    Some(match attribute {
        0 | 1 => Answer::of(VERSION[attribute as usize]),
        2 => Answer::of(signal::now()),
        3 => Answer::of(signal::TICKS),
        4 => Answer::of(u64::MAX),
        // It is little-endian.
        5 => Answer::of(0u32),
        6 => Answer::of(LARGE_MODEL),
        7 => extensions(gpu),
        0x200 => Answer::of(c"Wavesmith".as_ptr().expose_provenance()),
        // Kernels cannot reach all of the host's memory, and processes cannot share the GPU's.
        0x201..=0x204 => Answer::of(false),
        // It has virtual memory.
        0x205 => Answer::of(true),
        0x206 => Answer::of(gpu.settings.target.xnack() == Setting::On),
        0x207 | 0x208 => Answer::of(EXTENSIONS_VERSION[attribute as usize - 0x207]),
        _ => return None,
    })
}

/// By `hsa_agent_info_t` and its extensions.
pub fn of_agent(gpu: &Gpu, agent: Agent, attribute: u32) -> Option<Answer> {
    let is_gpu = agent == Agent::Gpu;
    let of_either = match attribute {
        3 => Answer::of(LARGE_MODEL),
        // The CPU has the full profile, and the GPU the base one.
        4 => Answer::of(u32::from(!is_gpu)),
        // Whether it runs kernels, its node, and its type.
        2 | 16 | 17 | 0xa004 => Answer::of(u32::from(is_gpu)),
        5 => Answer::of(ROUND_TO_NEAREST),
        21 | 22 => Answer::of(1u16),
        24 => Answer::of(is_gpu),
        0xa013 => Answer::of(!is_gpu),
        0xa016 => Answer::of(1000 * Board::CLOCK_KILOHERTZ as u64),
        0xa113 => Answer::of(Agent::Cpu.handle()),
        // No queue of the CPU's, PCI identity, domain, revision, firmware or IOMMU.
        15 | 0xa000 | 0xa005 | 0xa00f | 0xa012 | 0xa107..=0xa109 | 0xa10b | 0xa110 | 0xa112 => {
            Answer::of(0u32)
        }
        // No registers to flush the host's writes with.
        0xa00e => Answer::of([0u64; 2]),
        0xa115 => Answer::of([0u8; 8]),
        _ if is_gpu => return of_gpu(gpu, attribute),
        _ => return of_cpu(attribute),
    };
    Some(of_either)
}

fn of_cpu(attribute: u32) -> Option<Answer> {
    Some(match attribute {
        0 | 1 | 0xa009 => Answer::padded("CPU", 64),
        0xa011 => Answer::padded("CPU-XX", 7),
        0xa001 => Answer::of(64u32),
        0xa002 => Answer::of(thread::available_parallelism().map_or(1, |count| count.get() as u32)),
        7 => Answer::of([0u16; 3]),
        9 => Answer::of([0u32; 3]),
        18 => Answer::of([0u32; 4]),
        20 => Answer::of([0u8; 128]),
        0xa114 => Answer::of([0u8; 8]),
        6 | 8 | 10..=14 | 0xa003 | 0xa006 | 0xa00a..=0xa00d => Answer::of(0u32),
        _ => return None,
    })
}

fn of_gpu(gpu: &Gpu, attribute: u32) -> Option<Answer> {
    const FIRST_CACHE_BYTES: u32 = 32 << 10;
    const MOST_QUEUES: u32 = 128;
    let (processor, board) = (gpu.processor(), Board::of(gpu.processor()));
    let simds: u32 = if processor.has_workgroup_processors() { 2 } else { 4 };
    Some(match attribute {
        0 => Answer::padded(processor.name(), 64),
        1 => Answer::padded("AMD", 64),
        6 => Answer::of(processor.default_wave_size().lanes()),
        7 => Answer::of([MOST_ITEMS as u16; 3]),
        8 => Answer::of(MOST_ITEMS),
        9 => Answer::of(MOST_GRID),
        10 => Answer::of(u32::MAX),
        11 => Answer::of(MOST_FBARRIERS),
        12 => Answer::of(MOST_QUEUES),
        13 => Answer::of(*QUEUE_SIZES.start()),
        14 => Answer::of(*QUEUE_SIZES.end()),
        18 => Answer::of([FIRST_CACHE_BYTES, board.l2_kibibytes << 10, 0, 0]),
        19 => Answer::of(ISA),
        20 => extensions(gpu),
        23 => Answer::of(ROUND_TO_NEAREST),
        0x3000..=0x300c => return of_images(gpu, attribute),
        0xa001 => Answer::of(processor.vector_cache_line()),
        0xa002 | 0xa014 => Answer::of(board.compute_units),
        0xa003 => Answer::of(board.megahertz),
        0xa006 => Answer::of(PCI_BUS << 8),
        0xa007 => Answer::of(board.bus_bits),
        0xa008 => Answer::of(board.memory_megahertz),
        0xa009 => Answer::padded(&format!("AMD {}", board.name), 64),
        0xa00a => Answer::of(processor.max_waves_per_simd() * simds),
        0xa00b => Answer::of(simds),
        // One shader engine, of one array, on one die.
        0xa00c | 0xa00d | 0xa111 => Answer::of(1u32),
        // It has queues for cooperative launches.
        0xa010 => Answer::of(true),
        0xa011 => Answer::padded(&format!("GPU-{:0>16}", processor.name()), 21),
        0xa015 => Answer::of(gpu.memory.free_device_bytes()),
        0xa10a => Answer::of(COPY_ENGINES),
        0xa114 => Answer::of(u64::from(board.gibibytes.is_none())),
        0xa116 | 0xa117 => Answer::of(board.memory()),
        0xa118 => Answer::of([signal::now(), signal::now(), signal::now(), signal::TICKS]),
        _ => return None,
    })
}

fn of_images(gpu: &Gpu, attribute: u32) -> Option<Answer> {
    let has_images = has_extension(gpu, IMAGES_EXTENSION);
    let count = |count: u32| if has_images { count } else { 0 };
    let largest = |geometry: Geometry| geometry.largest_size().map(count);
    let in_a_plane = |geometry| Answer::of([largest(geometry)[0], largest(geometry)[1]]);
    Some(match attribute - 0x3000 {
        0 => Answer::of(largest(Geometry::D1)[0]),
        1 => Answer::of(largest(Geometry::D1Array)[0]),
        2 => Answer::of(largest(Geometry::D1Buffer)[0]),
        3 | 5 => in_a_plane(Geometry::D2),
        4 | 6 => in_a_plane(Geometry::D2Array),
        7 => Answer::of(largest(Geometry::D3)),
        8 => Answer::of(largest(Geometry::D2Array)[2]),
        // The images that a kernel may read, and write, and its samplers.
        9 => Answer::of(count(128)),
        10 => Answer::of(count(64)),
        11 => Answer::of(count(16)),
        // The alignment of rows.
        12 => Answer::of(count(256)),
        _ => return None,
    })
}

/// By `hsa_isa_info_t`.
pub fn of_isa(gpu: &Gpu, attribute: u32) -> Option<Answer> {
    let name = gpu.settings.target.isa_name();
    Some(match attribute {
        0 => Answer::of(name.len() as u32 + 1),
        1 => Answer::padded(&name, name.len() + 1),
        // The large model, the base profile, and rounding to nearest.
        5 => Answer::of([0u8, 1]),
        6 => Answer::of([1u8, 0]),
        7 | 8 => Answer::of([0u8, 0, 1]),
        9 => Answer::of(true),
        12 => Answer::of([MOST_ITEMS as u16; 3]),
        13 => Answer::of(MOST_ITEMS),
        14 => Answer::of(MOST_GRID),
        16 => Answer::of(u64::MAX),
        17 => Answer::of(MOST_FBARRIERS),
        _ => return None,
    })
}
