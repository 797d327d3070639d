use crate::support::opencl;
use wavesmith::run::{
    Argument, ChannelOrder, ChannelType, Check, Geometry, ImageFormat, ImageShape, Launch, Module, RunOptions,
};
use wavesmith_testkit::compiler;

/// One for each layout of descriptors and each encoding of the instructions.
pub const GPUS: [&str; 7] = ["gfx906", "gfx90a", "gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1201"];

/// `source` for each GPU at -O0 and -O3, and with 64 lanes. Each has passed the checks that need no run.
pub fn modules(source: &str) -> impl Iterator<Item = (String, Module)> {
    let levels = GPUS.into_iter().flat_map(|gpu| ["-O0", "-O3"].map(|level| format!("{gpu} {level}")));
    levels.chain(["gfx1100 -mwavefrontsize64".into()]).map(move |gpu| {
        let module = load(&gpu, source);
        (gpu, module)
    })
}

#[track_caller]
pub fn load(gpu: &str, source: &str) -> Module {
    let code = opencl(&format!("{gpu} -cl-std=CL2.0 -Xclang -cl-ext=+cl_khr_depth_images"), source);
    let findings = wavesmith_conformance::check_without_run(compiler(), &code, None).unwrap();
    assert!(findings.is_empty(), "{gpu}: {}", findings[0]);
    compiler().load(&code, RunOptions::new()).unwrap()
}

pub fn shape(
    geometry: Geometry,
    order: ChannelOrder,
    channel_type: ChannelType,
    size: [u32; 3],
) -> ImageShape {
    ImageShape { geometry, format: ImageFormat::new(order, channel_type).unwrap(), size }
}

/// Runs one work-group with every check, which must find nothing.
#[track_caller]
pub fn launch<'a>(
    module: &mut Module,
    kernel: &str,
    items: u32,
    arguments: impl IntoIterator<Item = Argument<'a>>,
) {
    let launch = Launch::new().kernel(kernel).block([items]).args(arguments);
    let report = module.run(launch, RunOptions::new().check(Check::ALL));
    let findings = report.unwrap_or_else(|error| panic!("{}: {error}", module.target())).findings;
    assert!(findings.is_empty(), "{}: {}", module.target(), findings[0]);
}
