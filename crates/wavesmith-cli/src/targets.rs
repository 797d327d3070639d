//! `wavesmith targets`.

use crate::printing::{print_json, print_with};
use crate::{failure::Failure, table::write_table};
use serde::Serialize;
use wavesmith::{Processor, Target, WaveSize};

#[derive(clap::Args)]
pub struct Arguments {
    /// Only the GPUs whose name, architecture or products contain this, such as gfx11, "RDNA 3" or MI300
    filter: Option<String>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing {
    format_version: u32,
    targets: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: &'static str,
    architecture: &'static str,
    features: Vec<&'static str>,
    /// The default comes first.
    wave_sizes: Vec<u32>,
    vgprs: u32,
    sgprs: u32,
    lds_bytes: u32,
    waves_per_simd: u32,
    generic: Option<&'static str>,
    members: Vec<&'static str>,
    products: &'static [&'static str],
}

impl Row {
    fn new(processor: Processor) -> Self {
        let features = [("sramecc", processor.has_sramecc()), ("xnack", processor.has_xnack())];
        let wave_sizes =
            [WaveSize::Wave32, WaveSize::Wave64].into_iter().filter(|size| processor.has_wave_size(*size));
        Self {
            name: processor.name(),
            architecture: processor.architecture(),
            features: features.into_iter().filter_map(|(name, has)| has.then_some(name)).collect(),
            wave_sizes: wave_sizes.map(WaveSize::lanes).collect(),
            vgprs: processor.vgprs(processor.default_wave_size()).addressable,
            sgprs: processor.sgprs().addressable,
            lds_bytes: processor.lds_limit(),
            waves_per_simd: processor.max_waves_per_simd(),
            generic: processor.generic().map(Processor::name),
            members: processor.members().map(Processor::name).collect(),
            products: processor.products(),
        }
    }

    fn mentions(&self, filter: &str) -> bool {
        let squeezed = |text: &str| text.to_lowercase().replace(' ', "");
        let is_named = filter.parse::<Target>().is_ok_and(|target| target.processor().name() == self.name);
        is_named
            || [self.name, self.architecture]
                .iter()
                .chain(self.products)
                .any(|text| squeezed(text).contains(&squeezed(filter)))
    }

    fn cells(&self) -> [String; 10] {
        let wave_sizes: Vec<_> = self.wave_sizes.iter().map(u32::to_string).collect();
        [
            self.name.into(),
            self.architecture.into(),
            self.features.join(","),
            wave_sizes.join(","),
            self.vgprs.to_string(),
            self.sgprs.to_string(),
            format!("{} KiB", self.lds_bytes >> 10),
            self.waves_per_simd.to_string(),
            self.generic.unwrap_or_default().into(),
            if self.members.is_empty() {
                self.products.join(", ")
            } else {
                format!("any of {}", self.members.join(", "))
            },
        ]
    }
}

pub fn run(Arguments { filter, json }: &Arguments) -> Result<(), Failure> {
    let filter = filter.as_deref().unwrap_or_default();
    let targets: Vec<_> = Processor::all().map(Row::new).filter(|row| row.mentions(filter)).collect();
    if targets.is_empty() {
        return Err(Failure::input(format!(
            "no GPU here mentions '{filter}'; not every product is listed, but rocminfo names yours"
        )));
    }
    if *json {
        return print_json(&Listing { format_version: wavesmith::inspect::FORMAT_VERSION, targets });
    }
    let headings = [
        "TARGET",
        "FAMILY",
        "FEATURES",
        "WAVE",
        "VGPRS",
        "SGPRS",
        "LDS",
        "WAVES/SIMD",
        "GENERIC",
        "PRODUCTS",
    ];
    print_with(|out| write_table(out, 0, headings, &targets.iter().map(Row::cells).collect::<Vec<_>>()))
}
