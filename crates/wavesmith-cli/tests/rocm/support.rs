use std::{path::Path, sync::LazyLock};
use wavesmith_conformance::rocm::OnRocm;
use wavesmith_testkit::{Finished, Scratch, repository};

pub const GPUS: [&str; 5] = ["gfx942", "gfx950", "gfx1100", "gfx1151", "gfx1201"];

pub fn on(gpu: &str, options: &str) -> OnRocm {
    OnRocm { gpu: gpu.parse().unwrap(), options: options.split_whitespace().map(String::from).collect() }
}

/// A program, built once.
pub struct Program {
    pub scratch: Scratch,
    source: String,
}

macro_rules! programs {
    ($($name:ident = $file:literal, $command:expr;)+) => {$(
        pub static $name: LazyLock<Program> = LazyLock::new(|| Program::build($file, $command, &[]));
    )+};
}

const FOR_OPENCL: &str = "g++ -std=c++17 -Wall -Werror FILE -lOpenCL";

programs! {
    BUFFERS = "buffers.cpp", FOR_OPENCL;
    ENQUEUE = "enqueue.cpp", FOR_OPENCL;
    IMAGES = "images.cpp", FOR_OPENCL;
    OUTCOMES = "outcomes.cpp", FOR_OPENCL;
    HIP = "both.hip", "wavesmith hipcc -g --offload-arch=gfx90a,gfx942,gfx1201 FILE -lhiprtc";
    BUFFERED = "both.hip", "wavesmith hipcc -mprintf-kind=buffered --offload-arch=gfx1100 FILE -lhiprtc";
}

impl Program {
    /// `paths` come after the words of `command`.
    pub fn build(file: &str, command: &str, paths: &[&Path]) -> Self {
        let (scratch, path) =
            (Scratch::new(), repository().join("crates/wavesmith-cli/tests/rocm/programs").join(file));
        let mut words = command.split(' ');
        let mut command = scratch.command(words.next().unwrap());
        command.args(words.map(|word| if word == "FILE" { &path } else { Path::new(word) }));
        Finished::of(command.args(paths).args(["-o", "program"])).succeeded();
        Self { scratch, source: std::fs::read_to_string(path).unwrap() }
    }

    /// `arguments` has the case, and any options for its builds.
    pub fn run(&self, gpu: &str, options: &str, arguments: &str) -> Finished {
        let mut command = on(gpu, options).command(self.scratch.path("program"));
        Finished::of(command.args(arguments.split(' ')).current_dir(self.scratch.path("")))
    }

    /// Every case must end well, with nothing to report.
    #[track_caller]
    pub fn passes(&self, gpu: &str, options: &str, build_options: &str) {
        let starts = self.source.lines().filter_map(|line| line.strip_prefix("CASE("));
        let cases: Vec<_> = starts.filter_map(|rest| Some(rest.split_once(')')?.0)).collect();
        assert!(!cases.is_empty());
        for case in cases {
            let Finished { status, stdout, stderr } =
                self.run(gpu, options, &format!("{case} {build_options}"));
            assert_eq!(
                (status, &*stdout, &*stderr),
                (Some(0), "done\n", ""),
                "{case} on {gpu} with {options:?}"
            );
        }
    }
}
