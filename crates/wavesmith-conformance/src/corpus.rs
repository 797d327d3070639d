//! The benchmark's kernels, the options that each kind of client gives them, and how they are launched.
#![allow(clippy::unwrap_used, reason = "the files are the repository's own")]

use std::{fs, sync::LazyLock};
use wavesmith::{
    Build, Input,
    run::{Argument, Launch, Module, Report, RunError, RunOptions},
};
use wavesmith_testkit::{hiprtc_header, repository};

/// The GPU for which compile times are measured.
pub const GPU: &str = "gfx1031";
/// The name under which hiprtc includes its header.
pub const HIPRTC_HEADER: &str = "hiprtc_runtime.h";

/// A kind of client, whose files have a folder of their own.
#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    /// Small OpenCL kernels.
    OpenCl,
    /// HIP as tinygrad sends it.
    Hip,
    /// HIP after hiprtc's header.
    Hiprtc,
    /// LLVM IR.
    Ir,
    /// Files with many kernels.
    Application,
    /// Long, unrolled kernels.
    Huge,
}

/// One file.
pub struct Case {
    /// Its kind.
    pub class: Class,
    /// The path below `kernels/`.
    pub name: String,
    /// Its text.
    pub source: String,
}

impl Class {
    /// Those with one small kernel in each file.
    pub const SMALL: [Self; 4] = [Self::OpenCl, Self::Hip, Self::Hiprtc, Self::Ir];
    /// All of them.
    pub const ALL: [Self; 6] =
        [Self::OpenCl, Self::Hip, Self::Hiprtc, Self::Ir, Self::Application, Self::Huge];

    fn folder(self) -> &'static str {
        ["opencl", "hip", "hiprtc", "ir", "application", "huge"][self as usize]
    }

    /// Its name in tables.
    pub fn title(self) -> &'static str {
        [
            "Small OpenCL",
            "HIP as tinygrad sends it",
            "HIP through hiprtc",
            "LLVM IR",
            "Application files",
            "Huge kernels",
        ][self as usize]
    }

    /// How often each of its files is timed.
    pub fn rounds(self) -> usize {
        match self {
            Self::Huge => 7,
            Self::Application => 11,
            _ => 15,
        }
    }

    /// Its files, by name.
    pub fn cases(self) -> Vec<Case> {
        let files = fs::read_dir(kernels().join(self.folder())).unwrap();
        let mut names: Vec<_> = files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names.iter().map(|name| Case::named(&format!("{}/{name}", self.folder()))).collect()
    }
}

impl Case {
    /// The file with this path below `kernels/`.
    pub fn named(name: &str) -> Self {
        let class =
            Class::ALL.into_iter().find(|class| name.split('/').next() == Some(class.folder())).unwrap();
        Self { class, name: name.into(), source: fs::read_to_string(kernels().join(name)).unwrap() }
    }

    /// The last part of its path.
    pub fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap()
    }

    /// The options that Clang needs to read the source as its client has it read.
    pub fn front_end_options(&self) -> Vec<String> {
        let version = "-DHIP_VERSION_MAJOR=6 -DHIP_VERSION_MINOR=3 -DHIP_VERSION_PATCH=42134";
        let hip = format!(
            "-O3 --hip-version=6.3.42134 {version} -D__HIPCC_RTC__ -std=c++14 -nogpuinc -Wno-gnu-line-marker -Wno-missing-prototypes"
        );
        words(&match self.class {
            Class::Hip => format!("{hip} -mcumode"),
            Class::Hiprtc => format!("{hip} -include {HIPRTC_HEADER}"),
            _ => "-O3".into(),
        })
    }

    /// The same work for the Rust API.
    pub fn build(&self, gpu: &str) -> Build {
        let mut build = Build::new(gpu.parse().unwrap()).input(Input::new(self.file_name(), &*self.source));
        if self.class == Class::Hiprtc {
            build = build.header(HIPRTC_HEADER, hiprtc_header());
        }
        build.options(self.front_end_options())
    }
}

/// A macro that no kernel uses, so that no two rounds are the same job.
pub fn unique(round: usize) -> String {
    format!("-DBENCH_ROUND={round}")
}

/// A command line, split at white space.
pub fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(String::from).collect()
}

/// Runs a kernel on numbers near 1, with 64 for its size.
pub fn launch(
    module: &mut Module,
    kernel: &str,
    groups: u32,
    block: u32,
    options: RunOptions,
) -> Result<Report, RunError> {
    launch_grid(module, kernel, [groups, 1, 1], [block, 1, 1], options)
}

/// The same, in three dimensions.
pub fn launch_grid(
    module: &mut Module,
    kernel: &str,
    grid: [u32; 3],
    block: [u32; 3],
    options: RunOptions,
) -> Result<Report, RunError> {
    // Every kernel stays within buffers of this many floats, with up to 256 work-items.
    const FLOATS: usize = 1 << 17;
    const MOST_PARAMETERS: usize = 8;
    static NUMBERS: LazyLock<Vec<f32>> = LazyLock::new(|| {
        (0..FLOATS + MOST_PARAMETERS).map(|at| 0.25 + (at * 7919 % 1009) as f32 / 1009.0).collect()
    });
    let parameters: Vec<_> = module.kernel(Some(kernel))?.explicit_arguments().cloned().collect();
    let mut buffers: Vec<_> = NUMBERS.windows(FLOATS).take(parameters.len()).map(<[f32]>::to_vec).collect();
    let arguments = parameters.iter().zip(&mut buffers).map(|(parameter, buffer)| match parameter.size {
        8 => Argument::buffer(buffer),
        _ if parameter.type_name.as_deref() == Some("float") => Argument::value(1.5f32),
        _ => Argument::value(64u32),
    });
    module.run(Launch::new().kernel(kernel).grid(grid).block(block).args(arguments), options.threads(1))
}

fn kernels() -> std::path::PathBuf {
    repository().join("crates/wavesmith-bench/kernels")
}
