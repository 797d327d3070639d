use wavesmith::run::{Argument, Fault, Launch, Report, RunError, RunOptions, Stream};
use wavesmith::{Build, Input};
use wavesmith_testkit::compiler;

/// One GPU for each way of reaching scratch, registers and barriers.
pub const GPUS: [&str; 6] = ["gfx803", "gfx90a", "gfx942", "gfx1031", "gfx1100", "gfx1201"];
pub const POISON: u32 = 0xdead_beef;

/// `gpu` is a target, then any options. The name of the source gives its language.
pub fn build(gpu: &str, name: &str, source: &str) -> Build {
    let mut words = gpu.split_whitespace();
    Build::new(words.next().unwrap().parse().unwrap()).input(Input::new(name, source)).options(words)
}

#[track_caller]
pub fn compile(build: &Build) -> Vec<u8> {
    compiler().build(build).unwrap_or_else(|error| panic!("{error}")).bytes
}

#[track_caller]
pub fn opencl(gpu: &str, source: &str) -> Vec<u8> {
    compile(&build(gpu, "k.cl", source))
}

#[track_caller]
pub fn hip(gpu: &str, source: &str) -> Vec<u8> {
    compile(&build(gpu, "k.hip", &format!("#include <hip/hip_runtime.h>\n{source}")))
}

/// Assembly for a kernel `k` whose only argument is a buffer, and which gets its address in `s[0:1]`.
///
/// `directives` are more of the descriptor's, without their `.amdhsa_`.
pub fn assembly_source(gpu: &str, directives: &[&str], body: &str) -> String {
    let granted = ["next_free_vgpr 8", "next_free_sgpr 8"];
    let is_given =
        |directive: &&str| directives.iter().any(|it| it.split(' ').next() == directive.split(' ').next());
    let all = granted.into_iter().filter(|it| !is_given(it)).chain(directives.iter().copied());
    let mut directives: String = all.map(|directive| format!(".amdhsa_{directive}\n")).collect();
    if matches!(gpu, "gfx90a" | "gfx942" | "gfx950") && !directives.contains("accum_offset") {
        directives += ".amdhsa_accum_offset 8\n";
    }
    let lanes = if gpu.len() == "gfx1100".len() { 32 } else { 64 };
    format!(
        ".text\n.globl k\n.p2align 8\n.type k,@function\nk:\n\
         s_load_dwordx2 s[0:1], s[0:1], 0\ns_waitcnt lgkmcnt(0)\n{body}\ns_endpgm\n.size k, .-k\n\
         .rodata\n.p2align 6\n.amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_kernarg_size 8\n\
         {directives}.end_amdhsa_kernel\n\
         .amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n\
         - {{.name: k, .symbol: k.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8, .wavefront_size: {lanes},\n  \
         .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .sgpr_count: 8, .vgpr_count: 8,\n  \
         .max_flat_workgroup_size: 256, .args: [{{.offset: 0, .size: 8, .value_kind: global_buffer}}]}}\n\
         ...\n.end_amdgpu_metadata\n"
    )
}

#[track_caller]
pub fn assembly(gpu: &str, directives: &[&str], body: &str) -> Vec<u8> {
    compile(&build(gpu, "k.s", &assembly_source(gpu, directives, body)))
}

/// What a launch printed, and how it ended.
pub struct Ran {
    pub stdout: String,
    pub stderr: String,
    pub outcome: Result<Report, RunError>,
}

impl Ran {
    #[track_caller]
    pub fn completed(&self) -> &Report {
        self.outcome.as_ref().unwrap_or_else(|error| panic!("{error}"))
    }

    #[track_caller]
    pub fn fault(&self) -> &Fault {
        match &self.outcome {
            Err(RunError::Fault(fault)) => fault,
            other => panic!("no fault, but {other:?}"),
        }
    }

    #[track_caller]
    pub fn error(&self) -> String {
        self.outcome.as_ref().unwrap_err().to_string()
    }
}

pub fn run_with(code: &[u8], launch: Launch, mut options: RunOptions) -> Ran {
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let sink =
        |stream, text: &[u8]| if stream == Stream::Stdout { &mut stdout } else { &mut stderr }.extend(text);
    let outcome = compiler().run(code, launch, options.by_ref().output(sink));
    let [stdout, stderr] = [stdout, stderr].map(|text| String::from_utf8(text).unwrap());
    Ran { stdout, stderr, outcome }
}

pub fn run(code: &[u8], launch: Launch) -> Ran {
    run_with(code, launch, RunOptions::new())
}

/// Runs one work-group of a kernel whose only argument is `buffer`.
pub fn run_on(code: &[u8], items: u32, buffer: &mut [u32]) -> Ran {
    run(code, Launch::new().block([items]).arg(Argument::buffer(buffer)))
}

/// What one work-group leaves in a buffer of `length` zeros.
#[track_caller]
pub fn results(code: &[u8], items: u32, length: usize) -> Vec<u32> {
    let mut buffer = vec![0; length];
    run_on(code, items, &mut buffer).completed();
    buffer
}

/// What one work-group leaves in `buffer`, in a kernel of assembly with many registers and some LDS.
#[track_caller]
pub fn results_of_assembly(gpu: &str, body: &str, items: u32, buffer: &[u32]) -> Vec<u32> {
    let mut buffer = buffer.to_vec();
    let mut directives = vec!["next_free_vgpr 64", "next_free_sgpr 32", "group_segment_fixed_size 1024"];
    if matches!(gpu, "gfx90a" | "gfx942" | "gfx950") {
        directives.push("accum_offset 64");
    }
    run_on(&assembly(gpu, &directives, body), items, &mut buffer).completed();
    buffer
}

/// As [`assembly_source`], with 64 lanes whatever the GPU.
pub fn wave64_assembly(gpu: &str, directives: &[&str], body: &str) -> Build {
    let source = assembly_source(gpu, directives, body).replace(".wavefront_size: 32", ".wavefront_size: 64");
    build(&format!("{gpu} -mwavefrontsize64"), "k.s", &source)
}
