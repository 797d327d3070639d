//! Refuses the flags that would do nothing here, or something else than in Clang.
//!
//! Clang's front end runs as it is, so these are the ones that its own set-up of the optimiser and the back end reads.

use crate::{
    invocation::Invocation,
    report::{Report, Step},
    settings::Platform,
};
use wavesmith_job::{
    Diagnostic,
    options::{Flag, flags},
};
use wavesmith_target::{Setting, Triple};

/// The starts of flags, the front end's or the driver's, and what the user asked for with them.
const UNSUPPORTED: &[(&[&str], &str)] = &[
    (
        &["-fprofile-instrument=", "-fcoverage-mapping", "-coverage-notes-file", "-coverage-data-file"],
        "counters for profiles or coverage (-fprofile-generate, -fprofile-instr-generate, --coverage)",
    ),
    (
        &[
            "-fprofile-sample-use=",
            "-fauto-profile=",
            "-fprofile-instrument-use=llvm",
            "-fprofile-instrument-use=csllvm",
        ],
        "profiles that the optimiser reads (-fprofile-sample-use, and -fprofile-use of an IR-level profile)",
    ),
    (&["-fmemory-profile"], "-fmemory-profile and -fmemory-profile-use"),
    (&["-fpseudo-probe-for-profiling"], "-fpseudo-probe-for-profiling"),
    (&["-fsanitize-coverage-"], "-fsanitize-coverage"),
    (&["-fexperimental-sanitize-metadata="], "-fexperimental-sanitize-metadata"),
    (&["-fpass-plugin=", "-load", "-plugin", "-add-plugin"], "plug-ins (-fplugin, -fpass-plugin)"),
    (&["-fembed-bitcode"], "-fembed-bitcode"),
    (&["--hip-device-lib="], "--hip-device-lib; give the bitcode as an input"),
    (
        &["-exception-model=s", "-exception-model=wasm"],
        "-fsjlj-exceptions, -fseh-exceptions or -fwasm-exceptions",
    ),
    (&["-fembed-offload-object="], "-fembed-offload-object"),
    (&["-fthinlto-index="], "-fthinlto-index"),
    (&["-mlimit-float-precision"], "-flimited-precision"),
    (&["-fbasic-block-sections=", "-fbasic-block-address-map"], "sections or maps of basic blocks"),
    (&["-fsplit-machine-functions"], "-fsplit-machine-functions"),
    (&["-fpartition-static-data-sections"], "-fpartition-static-data-sections"),
    (&["-fexperimental-call-graph-section"], "-fexperimental-call-graph-section"),
    (&["-ivfsoverlay", "-vfsoverlay"], "-ivfsoverlay"),
    (&["-frandomize-layout-seed-file="], "-frandomize-layout-seed-file; use -frandomize-layout-seed"),
    (
        &[
            "-Eonly",
            "-analyze",
            "-ast-dump",
            "-ast-list",
            "-ast-print",
            "-ast-view",
            "-dump-raw-tokens",
            "-dump-tokens",
            "-emit-cir",
            "-emit-header-unit",
            "-emit-html",
            "-emit-interface-stubs",
            "-emit-module",
            "-emit-pch",
            "-emit-reduced-module-interface",
            "-extract-api",
            "-fixit",
            "-module-file-info",
            "-rewrite-",
            "-verify-pch",
        ],
        "outputs other than those of --emit, such as syntax trees, precompiled headers and analyses",
    ),
];

/// The same for flags that concern only debug information or the object's encoding. Build systems pass them to
/// every compile, and a kernel is the same without them, so they give only a warning.
const IGNORED: &[(&str, &str)] = &[
    ("--compress-debug-sections", "-gz"),
    ("--crel", "-Wa,--crel"),
    ("--gsframe", "-Wa,--gsframe"),
    ("-debug-info-macro", "-fdebug-macro"),
    ("-fdebug-info-for-profiling", "-fdebug-info-for-profiling"),
];

/// The checks of `-fsanitize=` that a pass inserts, rather than the front end.
const SANITIZER_PASSES: &[&str] = &["alloc-token", "kcfi", "local-bounds"];

/// The driver would hide these behind another error, or leave them for a later command of its own.
const SEEN_BEFORE_THE_DRIVER: &[&str] =
    &["-fprofile-sample-use=", "-fauto-profile=", "-fembed-bitcode", "--hip-device-lib="];

pub fn check_for_driver(flag: Flag<'_>, report: &Report) -> Step {
    if starts_with_any(flag, SEEN_BEFORE_THE_DRIVER) { check_flag(flag, report) } else { Ok(()) }
}

fn starts_with_any(flag: Flag<'_>, starts: &[&str]) -> bool {
    starts.iter().any(|start| flag.word.starts_with(start))
}

fn is_turned_off(flag: Flag<'_>) -> bool {
    flag.word.ends_with("=none") || flag.word.ends_with("=off")
}

fn check_flag(flag: Flag<'_>, report: &Report) -> Step {
    let refuse =
        |feature: &str| Err(report.fail(Diagnostic::error(format!("Wavesmith does not support {feature}"))));
    if is_turned_off(flag) {
        return Ok(());
    }
    if let Some((_, feature)) = UNSUPPORTED.iter().find(|(starts, _)| starts_with_any(flag, starts)) {
        return refuse(feature);
    }
    let mut checks = flag.value_of("-fsanitize=").into_iter().flat_map(|list| list.split(','));
    match checks.find(|name| SANITIZER_PASSES.contains(name)) {
        Some(name) => refuse(&format!("-fsanitize={name}")),
        None => Ok(()),
    }
}

/// Clang's own pipeline compiles for the host, and it has the passes that these flags ask for.
pub fn check_for_host(invocation: &Invocation, report: &Report) -> Step {
    let is_passed_on =
        |flag: &Flag<'_>| starts_with_any(*flag, &["-fsanitize", "-fbasic-block-", "-fsplit-"]);
    flags(&invocation.cc1).filter(|flag| !is_passed_on(flag)).try_for_each(|flag| check_flag(flag, report))
}

pub fn check(cc1: &[String], report: &Report) -> Step {
    flags(cc1).try_for_each(|flag| check_flag(flag, report))?;
    for flag in flags(cc1).filter(|flag| !is_turned_off(*flag)) {
        if let Some((_, name)) = IGNORED.iter().find(|(start, _)| flag.word.starts_with(start))
            && !cc1.iter().any(|word| word == "-w")
        {
            report
                .add(Diagnostic::warning(format!("{name} is ignored, since Wavesmith does not support it")));
        }
    }
    Ok(())
}

pub fn check_platform(invocation: &Invocation, platform: &Platform, report: &Report) -> Step {
    match contradiction(invocation, platform) {
        Some((asked, settled, remedy)) => {
            let error =
                Diagnostic::error(format!("the flags ask for {asked}, but the build is for {settled}"));
            Err(report.fail(error.with_note(remedy)))
        }
        None => Ok(()),
    }
}

/// Flags such as `-Xclang` can tell the front end of another GPU than the rest of the build has.
/// Returns what each has, and the remedy.
fn contradiction(invocation: &Invocation, platform: &Platform) -> Option<(String, String, &'static str)> {
    if let Some(triple) =
        invocation.values("-triple").last().filter(|triple| triple.parse::<Triple>().is_err())
    {
        return Some((
            triple.into(),
            wavesmith_target::TRIPLE.into(),
            "only code for AMD's GPUs can be built",
        ));
    }
    let version = invocation.last_joined("-mcode-object-version=");
    if let Some(asked) = version.filter(|asked| *asked != "none" && *asked != platform.version.to_string()) {
        let (asked, settled) =
            (format!("code object version {asked}"), format!("version {}", platform.version));
        return Some((asked, settled, "choose it with a plain -mcode-object-version="));
    }
    let target = platform.target?;
    let name_the_target = "name the GPU and its settings as the target, as in gfx90a:xnack+";
    if let Some(asked) =
        invocation.values("-target-cpu").last().filter(|name| *name != target.processor().name())
    {
        return Some((asked.into(), target.to_string(), name_the_target));
    }
    let is_on = |name: &str| {
        let feature =
            invocation.values("-target-feature").filter(|feature| feature.get(1..) == Some(name)).last();
        feature.map(|feature| feature.starts_with('+'))
    };
    for (name, setting) in [("xnack", target.xnack()), ("sramecc", target.sramecc())] {
        if let Some(on) = is_on(name).filter(|on| setting != Setting::Any && *on != (setting == Setting::On))
        {
            return Some((
                format!("{name}{}", if on { '+' } else { '-' }),
                target.to_string(),
                name_the_target,
            ));
        }
    }
    let other_lanes = if platform.wave_size.lanes() == 32 { 64 } else { 32 };
    (is_on(&format!("wavefrontsize{other_lanes}")) == Some(true)).then(|| {
        (
            format!("wave{other_lanes}"),
            platform.wave_size.to_string(),
            "choose it with a plain -mwavefrontsize64",
        )
    })
}
