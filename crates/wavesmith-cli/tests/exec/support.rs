use std::sync::LazyLock;
use wavesmith_testkit::{Finished, Scratch};

/// One has a barrier for the grid in hardware and 64 lanes, and the other neither.
pub const GPUS: [&str; 2] = ["gfx90a", "gfx1100"];

/// A program of `programs/`, built once.
pub struct Program {
    pub scratch: Scratch,
    source: &'static str,
}

macro_rules! programs {
    ($($name:ident = $file:literal, $flags:literal;)+) => {$(
        pub static $name: LazyLock<Program> =
            LazyLock::new(|| Program::build($file, include_str!(concat!("programs/", $file)), $flags));
    )+};
}

programs! {
    MEMORY = "memory.hip", "";
    STREAMS = "streams.hip", "-pthread";
    GRAPHS = "graphs.hip", "";
    KERNELS = "kernels.hip", "-g -ffast-math -Xarch_device -fno-fast-math -fno-gpu-flush-denormals-to-zero";
    TEXTURES = "textures.hip", "-Wno-deprecated-declarations";
    MISTAKES = "mistakes.hip", "--for-checks";
}

impl Program {
    fn build(file: &str, source: &'static str, flags: &str) -> Self {
        let scratch = Scratch::new();
        scratch.write(file, source).write("cases.h", include_str!("programs/cases.h"));
        scratch
            .write("hip.h", include_str!("programs/hip.h"))
            .write("arrays.h", include_str!("programs/arrays.h"));
        let gpus = GPUS.join(",");
        scratch.run(&format!("wavesmith hipcc {file} --offload-arch={gpus} -Wno-unused-result -Wno-unused-value {flags} -o program")).succeeded();
        Self { scratch, source }
    }

    pub fn run_on(&self, gpu: &str, options: &str, case: &str) -> Finished {
        self.scratch.run(&format!("wavesmith exec --arch {gpu} {options} -- ./program {case}"))
    }

    pub fn run(&self, options: &str, case: &str) -> Finished {
        self.run_on(GPUS[0], options, case)
    }

    /// The names after `CASE`.
    pub fn cases(&self) -> Vec<&str> {
        let starts = self.source.lines().filter_map(|line| line.strip_prefix("CASE("));
        starts.filter_map(|rest| Some(rest.split_once(')')?.0)).collect()
    }

    /// The number of the line that ends with the comment `// mark`.
    pub fn line_of(&self, mark: &str) -> usize {
        1 + self.source.lines().position(|line| line.ends_with(&format!("// {mark}"))).unwrap()
    }
}
