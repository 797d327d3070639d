//! For each processor, the product whose figures the GPU reports.

use crate::host;
use wavesmith::Processor;

#[derive(Clone, Copy)]
pub struct Board {
    pub name: &'static str,
    pub compute_units: u32,
    pub megahertz: u32,
    /// `None` if it shares the host's memory.
    pub gibibytes: Option<u64>,
    pub memory_megahertz: u32,
    pub bus_bits: u32,
    pub l2_kibibytes: u32,
}

/// The processor and the name, then the figures in the order of [`Board`]. No memory means the host's.
#[rustfmt::skip]
const BOARDS: &[(&str, &str, [u32; 6])] = &[
    ("gfx802",  "Radeon R9 380",       [ 28,  970,   4, 1425,  256,  512]),
    ("gfx803",  "Radeon RX 580",       [ 36, 1340,   8, 2000,  256, 2048]),
    ("gfx900",  "Instinct MI25",       [ 64, 1500,  16,  945, 2048, 4096]),
    ("gfx906",  "Instinct MI60",       [ 64, 1800,  32, 1000, 4096, 4096]),
    ("gfx908",  "Instinct MI100",      [120, 1502,  32, 1200, 4096, 8192]),
    ("gfx90a",  "Instinct MI210",      [104, 1700,  64, 1600, 4096, 8192]),
    ("gfx942",  "Instinct MI300X",     [304, 2100, 192, 1300, 8192, 4096]),
    ("gfx950",  "Instinct MI355X",     [256, 2400, 288, 2000, 8192, 4096]),
    ("gfx1010", "Radeon RX 5700 XT",   [ 40, 1905,   8,  875,  256, 4096]),
    ("gfx1011", "Radeon Pro V520",     [ 36, 1600,   8, 1000, 2048, 4096]),
    ("gfx1012", "Radeon RX 5500 XT",   [ 22, 1845,   8,  875,  128, 2048]),
    ("gfx1030", "Radeon RX 6900 XT",   [ 80, 2250,  16, 1000,  256, 4096]),
    ("gfx1031", "Radeon RX 6700 XT",   [ 40, 2581,  12, 1000,  192, 3072]),
    ("gfx1032", "Radeon RX 6600 XT",   [ 32, 2589,   8, 1000,  128, 2048]),
    ("gfx1034", "Radeon RX 6500 XT",   [ 16, 2815,   4, 1125,   64, 1024]),
    ("gfx1035", "Radeon 680M",         [ 12, 2200,   0,  800,  128, 2048]),
    ("gfx1100", "Radeon RX 7900 XTX",  [ 96, 2500,  24, 1250,  384, 6144]),
    ("gfx1101", "Radeon RX 7800 XT",   [ 60, 2430,  16, 1219,  256, 4096]),
    ("gfx1102", "Radeon RX 7600",      [ 32, 2655,   8, 1125,  128, 2048]),
    ("gfx1103", "Radeon 780M",         [ 12, 2700,   0,  800,  128, 2048]),
    ("gfx1150", "Radeon 890M",         [ 16, 2900,   0, 1000,  128, 2048]),
    ("gfx1151", "Radeon 8060S",        [ 40, 2900,   0, 1000,  256, 2048]),
    ("gfx1200", "Radeon RX 9060 XT",   [ 32, 3130,  16, 1258,  128, 4096]),
    ("gfx1201", "Radeon RX 9070 XT",   [ 64, 2970,  16, 1258,  256, 8192]),
];

/// The processors that are not listed are nearly all small parts of CPUs.
const SMALL_GPU: (&str, [u32; 6]) = ("Radeon Graphics", [8, 1600, 0, 800, 128, 1024]);

impl Board {
    /// A wave's clocks count its instructions. Kernels that wait for a time then take about that long.
    pub const CLOCK_KILOHERTZ: i32 = 100_000;

    pub fn of(processor: Processor) -> Self {
        let listed = BOARDS.iter().find(|(name, ..)| *name == processor.name());
        let (name, figures) = listed.map_or(SMALL_GPU, |&(_, name, figures)| (name, figures));
        let [compute_units, megahertz, gibibytes, memory_megahertz, bus_bits, l2_kibibytes] = figures;
        let gibibytes = (gibibytes != 0).then_some(gibibytes.into());
        Self { name, compute_units, megahertz, gibibytes, memory_megahertz, bus_bits, l2_kibibytes }
    }

    /// In bytes. Programs size their work by this, and it all has to fit in the host.
    pub fn memory(&self) -> u64 {
        let host_memory = host::physical_memory();
        self.gibibytes.map_or(host_memory, |size| host_memory.min(size << 30))
    }
}
