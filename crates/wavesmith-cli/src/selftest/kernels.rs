//! The built-in kernels: how each is built, and what the emulator makes of it.

use super::{
    compare::Rule::{self, Bits, Doubles, Floats},
    layout::{self, COPY_WORDS, GROUP_SIZE, GROUPS, RESULT_WORDS},
};
use wavesmith::{
    Backend, Build, Compiler, Input, Target,
    inspect::{Binary, Selection},
    run::{Argument, Launch, RunOptions},
};

/// OpenCL allows most functions an error of 4 units in the last place, and both sides may have it.
const APPROXIMATE: u64 = 8;

pub struct Kernel {
    pub name: &'static str,
    pub rule: Rule,
    source: &'static str,
}

macro_rules! kernels {
    ($($name:ident: $rule:expr,)+) => {&[$(Kernel {
        name: stringify!($name),
        rule: $rule,
        source: include_str!(concat!("sources/", stringify!($name), ".hip")),
    }),+]};
}

pub const ALL: &[Kernel] = kernels! {
    narrow_integers: Bits,
    wide_integers: Bits,
    division: Bits,
    bits: Bits,
    halves: Floats(0),
    bfloats: Bits,
    floats: Floats(0),
    doubles: Doubles(0),
    conversions: Bits,
    approximations: Floats(APPROXIMATE),
    float_maths: Floats(APPROXIMATE),
    double_maths: Doubles(APPROXIMATE),
    branches: Bits,
    loops: Bits,
    private_arrays: Bits,
    lds: Bits,
    atomics: Bits,
    lanes: Bits,
    loads: Bits,
    matrix: Bits,
    messages_waves: Bits,
    messages_groups: Bits,
    messages_fences: Bits,
    store_buffering: Bits,
    last_group: Bits,
};

pub struct Built {
    pub code: Vec<u8>,
    pub fallback_reason: Option<String>,
}

impl Kernel {
    pub fn suits(&self, target: Target) -> bool {
        self.name != "matrix" || target.processor().matrix_unit().is_some()
    }

    /// Whether it counts how often two work-items met, without which it tests nothing.
    pub fn counts_exchanges(&self) -> bool {
        self.source.contains("messages.h")
    }

    pub fn build(&self, compiler: &Compiler, target: Target, backend: Backend) -> Result<Built, String> {
        let build = Build::new(target)
            .backend(backend)
            .input(Input::new(format!("{}.hip", self.name), self.source))
            .header("common.h", include_str!("sources/common.h"))
            .header("messages.h", include_str!("sources/messages.h"))
            // Otherwise each back end may fuse other products and sums.
            .options(["--hip-headers=light", "-ffp-contract=off"])
            .options(layout::macros());
        let code = compiler.build(&build).map_err(|error| error.to_string())?.bytes;
        let described = Binary::from_bytes(self.name, code.clone()).kernel(&Selection::all());
        Ok(Built { code, fallback_reason: described.map_err(|error| error.to_string())?.fallback_reason })
    }
}

impl Built {
    /// The results of one copy of the grid.
    pub fn emulate(&self, compiler: &Compiler) -> Result<Vec<u32>, String> {
        let (input, mut memory) = (layout::input(), vec![0u32; COPY_WORDS]);
        let launch = Launch::new().grid([GROUPS]).block([GROUP_SIZE]);
        let launch = launch.arg(Argument::read_only(&input)).arg(Argument::buffer(&mut memory));
        // One thread, so that the host's own memory order plays no part.
        compiler.run(&self.code, launch, RunOptions::new().threads(1)).map_err(|error| error.to_string())?;
        memory.truncate(RESULT_WORDS);
        Ok(memory)
    }
}
