//! The names under which processors are sold.

use crate::Processor;

impl Processor {
    /// The architecture's name, such as `RDNA 3`.
    pub fn architecture(self) -> &'static str {
        let version = self.version();
        match (version.major, version.minor, version.stepping) {
            (6, ..) => "GCN 1",
            (7, ..) => "GCN 2",
            (8, ..) => "GCN 3/4",
            (9, 0, 8) => "CDNA 1",
            (9, 0, 10) => "CDNA 2",
            (9, 4, _) => "CDNA 3",
            (9, 5, _) => "CDNA 4",
            (9, ..) => "GCN 5",
            (10, 1, _) => "RDNA 1",
            (10, ..) => "RDNA 2",
            (11, 0, _) => "RDNA 3",
            (11, ..) => "RDNA 3.5",
            (12, 0, _) => "RDNA 4",
            _ => "GFX12.5",
        }
    }

    /// Well-known products with this processor. The list is not complete, and may be empty.
    pub fn products(self) -> &'static [&'static str] {
        PRODUCTS.iter().find(|(name, _)| *name == self.name()).map_or(&[], |(_, products)| products)
    }

    /// The processors that run this generic processor's code.
    pub fn members(self) -> impl Iterator<Item = Self> {
        Self::all().filter(move |member| member.generic() == Some(self))
    }
}

const PRODUCTS: &[(&str, &[&str])] = &[
    ("gfx600", &["Radeon HD 7970", "Radeon R9 280X"]),
    ("gfx601", &["Radeon HD 7870", "Radeon HD 7770"]),
    ("gfx602", &["Radeon R7 240"]),
    ("gfx700", &["A10-7400P", "FX-7600P"]),
    ("gfx701", &["FirePro W9100", "FirePro S9150"]),
    ("gfx702", &["Radeon R9 290", "Radeon R9 390X"]),
    ("gfx703", &["A4-5000", "E1-2100"]),
    ("gfx704", &["Radeon HD 7790", "Radeon R7 260X"]),
    ("gfx801", &["FX-8800P", "A12-9700P"]),
    ("gfx802", &["Radeon R9 285", "Radeon R9 380"]),
    ("gfx803", &["Radeon R9 Fury", "Radeon RX 480", "Radeon RX 580", "Instinct MI8"]),
    ("gfx805", &["FirePro S7150", "FirePro W7100"]),
    ("gfx900", &["Radeon RX Vega 56", "Radeon RX Vega 64", "Instinct MI25"]),
    ("gfx902", &["Ryzen 3 2200G", "Ryzen 5 2400G"]),
    ("gfx904", &["Radeon Pro Vega 20"]),
    ("gfx906", &["Radeon VII", "Instinct MI50", "Instinct MI60"]),
    ("gfx908", &["Instinct MI100"]),
    ("gfx90a", &["Instinct MI210", "Instinct MI250", "Instinct MI250X"]),
    ("gfx90c", &["Ryzen 7 4700G", "Ryzen 5 5600G"]),
    ("gfx942", &["Instinct MI300A", "Instinct MI300X", "Instinct MI325X"]),
    ("gfx950", &["Instinct MI350X", "Instinct MI355X"]),
    ("gfx1010", &["Radeon RX 5600 XT", "Radeon RX 5700", "Radeon RX 5700 XT"]),
    ("gfx1011", &["Radeon Pro V520", "Radeon Pro 5600M"]),
    ("gfx1012", &["Radeon RX 5500", "Radeon RX 5500 XT"]),
    ("gfx1013", &["BC-250"]),
    ("gfx1030", &["Radeon RX 6800", "Radeon RX 6800 XT", "Radeon RX 6900 XT", "Radeon PRO W6800"]),
    ("gfx1031", &["Radeon RX 6700 XT", "Radeon RX 6750 XT"]),
    ("gfx1032", &["Radeon RX 6600", "Radeon RX 6600 XT", "Radeon RX 6650 XT"]),
    ("gfx1033", &["Steam Deck"]),
    ("gfx1034", &["Radeon RX 6400", "Radeon RX 6500 XT"]),
    ("gfx1035", &["Radeon 660M", "Radeon 680M"]),
    ("gfx1036", &["Ryzen 7000 desktop graphics"]),
    ("gfx1100", &["Radeon RX 7900 XTX", "Radeon RX 7900 XT", "Radeon RX 7900 GRE", "Radeon PRO W7900"]),
    ("gfx1101", &["Radeon RX 7700 XT", "Radeon RX 7800 XT"]),
    ("gfx1102", &["Radeon RX 7600", "Radeon RX 7600 XT"]),
    ("gfx1103", &["Radeon 760M", "Radeon 780M"]),
    ("gfx1150", &["Radeon 880M", "Radeon 890M"]),
    ("gfx1151", &["Radeon 8050S", "Radeon 8060S"]),
    ("gfx1152", &["Radeon 860M"]),
    ("gfx1200", &["Radeon RX 9060", "Radeon RX 9060 XT"]),
    ("gfx1201", &["Radeon RX 9070", "Radeon RX 9070 XT", "Radeon AI PRO R9700"]),
];
