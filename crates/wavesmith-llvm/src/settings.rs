//! What a job is built for, and how.

use crate::{
    invocation::Invocation,
    ir::{MachineKey, PassOptions},
    report::{Report, Step},
};
use wavesmith_job::{
    Diagnostic, Job, Language, Product,
    options::{Flag, FromFlag, Meaning, OptLevel, flags},
};
use wavesmith_target::{CodeObjectVersion, Setting, TRIPLE, Target, TargetError, Triple, WaveSize};

/// The facts that every part of a program must agree on.
#[derive(Clone, Copy)]
pub struct Platform {
    pub target: Option<Target>,
    pub version: CodeObjectVersion,
    pub wave_size: WaveSize,
}

/// One of those facts, and who insists on it.
struct Claim<T> {
    value: T,
    by: String,
}

/// Collects what the job, its flags and its IR inputs insist on, and refuses contradictions.
#[derive(Default)]
pub struct Claims {
    target: Option<Claim<Target>>,
    version: Option<Claim<CodeObjectVersion>>,
    /// The version when nothing insists on one.
    default_version: CodeObjectVersion,
    wave_size: Option<Claim<WaveSize>>,
}

const THE_BUILD: &str = "the build";

impl Claims {
    pub fn of_job(job: &Job, report: &Report) -> Step<Self> {
        let flags = &job.flags;
        let mut claims = Self { default_version: flags.default_version, ..Self::default() };
        if let Some(target) = job.target {
            claims.target(target, THE_BUILD, report)?;
        }
        if let Some((version, by)) = &job.version {
            claims.version(*version, by, report)?;
        }
        for gpu in &flags.gpus {
            claims.target(gpu.value, &name_of(gpu), report)?;
        }
        if let Some(triple) = flags.triples.iter().rfind(|triple| !names_the_host(job, &triple.value)) {
            let by = name_of(triple);
            let parsed = triple.value.parse().map_err(|error| {
                report.fail(Diagnostic::error(match error {
                    TargetError::OtherTriple(_) => format!("{by} names a target other than {TRIPLE}"),
                    other => format!("{by}: {other}"),
                }))
            })?;
            claims.triple(parsed, &by, report)?;
        }
        if let Some(version) = &flags.version {
            claims.version(version.value, &name_of(version), report)?;
        }
        if let Some(size) = &flags.wave_size {
            // GPUs that have no wave32 ignore the request for it.
            let is_possible =
                claims.settled_target().is_none_or(|target| target.processor().has_wave_size(size.value));
            if is_possible || size.value == WaveSize::Wave64 {
                claims.wave_size(size.value, &name_of(size), report)?;
            }
        }
        Ok(claims)
    }

    pub fn target(&mut self, target: Target, by: &str, report: &Report) -> Step {
        let Some(claim) = &mut self.target else {
            self.target = Some(Claim { value: target, by: by.into() });
            return Ok(());
        };
        // Generic IR can become code for any member of its family.
        let member = claim.value.processor();
        let target = if member.generic() == Some(target.processor()) {
            Target::new(member, target.sramecc(), target.xnack())
        } else {
            target
        };
        let conflict =
            || Diagnostic::error(format!("{by} is for {target}, but {} is for {}", claim.by, claim.value));
        claim.value = claim.value.merge(target).ok_or_else(|| report.fail(conflict()))?;
        Ok(())
    }

    /// A triple may name a GPU, or a family to which the GPU must belong.
    pub fn triple(&mut self, triple: Triple, by: &str, report: &Report) -> Step {
        match (triple.target(), &self.target) {
            (Some(target), _) => self.target(target, by, report),
            (None, Some(claim)) if !triple.admits(claim.value.processor()) => {
                Err(report.fail(Diagnostic::error(format!(
                    "{by} is for another family of GPUs, but {} is for {}",
                    claim.by, claim.value
                ))))
            }
            (None, _) => Ok(()),
        }
    }

    /// The target that the claims so far agree on.
    pub fn settled_target(&self) -> Option<Target> {
        self.target.as_ref().map(|claim| claim.value)
    }

    pub fn version(&mut self, version: CodeObjectVersion, by: &str, report: &Report) -> Step {
        agree(&mut self.version, version, by, |version| format!("code object version {version}"), report)
    }

    pub fn wave_size(&mut self, size: WaveSize, by: &str, report: &Report) -> Step {
        agree(&mut self.wave_size, size, by, |size| size.to_string(), report)
    }

    /// Whether anything has named a code object version.
    pub fn has_version(&self) -> bool {
        self.version.is_some()
    }

    pub fn settle(self, product: Product, report: &Report) -> Step<Platform> {
        let refuse = |message: String| Err(report.fail(Diagnostic::error(message)));
        let target = self.target.map(|claim| claim.value);
        let processor = target.map(Target::processor);
        if target.is_none() && matches!(product, Product::Assembly | Product::Object) {
            return refuse("no GPU was named, and the inputs do not say which they are for".into());
        }
        let version = match (self.version, processor.filter(|processor| processor.is_generic())) {
            (Some(Claim { value, by }), Some(generic)) if value < CodeObjectVersion::V6 => {
                return refuse(format!(
                    "{generic} needs code object version 6, but {by} is for version {value}"
                ));
            }
            (_, Some(_)) => CodeObjectVersion::V6,
            (claim, None) => claim.map_or(self.default_version, |claim| claim.value),
        };
        let wave_size = match (self.wave_size, processor) {
            (Some(Claim { value, by }), Some(processor)) if !processor.has_wave_size(value) => {
                return refuse(format!("{by} is for {value}, which {processor} does not have"));
            }
            (Some(claim), _) => claim.value,
            (None, _) => processor.map_or(WaveSize::Wave64, |processor| processor.default_wave_size()),
        };
        Ok(Platform { target, version, wave_size })
    }
}

fn agree<T: Copy + PartialEq>(
    slot: &mut Option<Claim<T>>,
    value: T,
    by: &str,
    show: impl Fn(T) -> String,
    report: &Report,
) -> Step {
    let first = slot.get_or_insert_with(|| Claim { value, by: by.into() });
    if first.value == value {
        return Ok(());
    }
    Err(report.fail(Diagnostic::error(format!(
        "{by} is for {}, but {} is for {}",
        show(value),
        first.by,
        show(first.value)
    ))))
}

fn name_of<T>(setting: &FromFlag<T>) -> String {
    format!("the flag {}", setting.flag)
}

/// HIP's flags name the host, which is taken to be x86-64 Linux, and runtimes pass them to the later steps too.
fn names_the_host(job: &Job, triple: &str) -> bool {
    let has = |languages: &[Language]| job.sources.iter().any(|source| languages.contains(&source.language));
    let is_ours = triple.starts_with("x86_64") && !triple.contains("windows");
    is_ours && (has(&[Language::Hip]) || !has(&[Language::OpenCl, Language::C, Language::Cpp]))
}

impl Platform {
    /// LLVM's features for this platform, followed by the others that the flags ask for.
    pub fn features(&self, invocation: &Invocation) -> Vec<String> {
        let Some(target) = self.target else { return Vec::new() };
        let mut features = vec![format!("+wavefrontsize{}", self.wave_size.lanes())];
        for (name, setting) in [("sramecc", target.sramecc()), ("xnack", target.xnack())] {
            match setting {
                Setting::On => features.push(format!("+{name}")),
                Setting::Off => features.push(format!("-{name}")),
                Setting::Any => {}
            }
        }
        let is_settled =
            |feature: &str| ["wavefrontsize", "sramecc", "xnack"].iter().any(|name| feature.contains(name));
        features.extend(
            invocation.values("-target-feature").filter(|feature| !is_settled(feature)).map(String::from),
        );
        features
    }
}

/// The maths that the device library may assume.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Maths {
    pub finite_only: bool,
    pub unsafe_optimizations: bool,
    pub correctly_rounded_sqrt: bool,
}

/// How the stages after the front end work, as read from its flags.
pub struct Settings {
    pub level: OptLevel,
    pub run_optimizer: bool,
    pub passes: PassOptions,
    pub machine: MachineKey,
    pub maths: Maths,
    /// Whether the output is to suit any code object version.
    pub versionless: bool,
    pub relocatable_device_code: bool,
}

impl Settings {
    /// `invocations` has one entry for each language in the job, and at least one.
    pub fn new(
        job: &Job,
        platform: &Platform,
        invocations: &[Invocation],
        llvm_options: Vec<String>,
    ) -> Self {
        let first = invocations
            .iter()
            .find(|invocation| invocation.language != Language::LlvmIr)
            .unwrap_or(&invocations[0]);
        let any = |words: &[&str]| words.iter().any(|word| first.has(word));
        // The front end's flags have the level of `-Xclang -O1` too.
        let mut level = OptLevel::default();
        for flag in flags(&first.cc1).filter(|flag| flag.word.starts_with("-O")) {
            if let Meaning::Optimize(named) = Meaning::of(flag) {
                level = named;
            }
        }
        let unroll_flag = flags(&first.cc1)
            .filter(|flag| matches!(flag.word, "-funroll-loops" | "-fno-unroll-loops"))
            .last();
        let code_level = level.code_generation();
        let precise_sqrt = |invocation: &Invocation| match invocation.language {
            Language::OpenCl => invocation.has("-cl-fp32-correctly-rounded-divide-sqrt"),
            _ => !invocation.has("-fno-hip-fp32-correctly-rounded-divide-sqrt"),
        };
        let fast = any(&["-cl-fast-relaxed-math", "-ffast-math"]);
        Self {
            level,
            run_optimizer: !any(&["-disable-llvm-passes", "-disable-llvm-optzns"]),
            passes: PassOptions {
                unroll_loops: unroll_flag.map_or(code_level > 1, |flag| flag.word == "-funroll-loops"),
                vectorize_loops: first.has("-vectorize-loops"),
                vectorize_straight_lines: first.has("-vectorize-slp"),
                merge_functions: first.has("-fmerge-functions"),
                interchange_loops: first.has("-floop-interchange"),
                fuse_loops: first.has("-fexperimental-loop-fusion"),
                devirtualize_speculatively: first.has("-fdevirtualize-speculatively"),
                keep_printf: true,
                instrument: !llvm_options.iter().all(|option| crate::llvm_options::is_undoable(option)),
            },
            machine: MachineKey {
                processor: platform.target.map(|target| target.processor().name().into()).unwrap_or_default(),
                features: platform.features(first).join(","),
                level: code_level,
                fuse_everything: fuses_everything(first),
                flags: machine_flags(first),
                llvm_options,
            },
            maths: Maths {
                finite_only: fast || any(&["-cl-finite-math-only", "-ffinite-math-only"]),
                unsafe_optimizations: fast
                    || any(&["-cl-unsafe-math-optimizations", "-funsafe-math-optimizations"]),
                correctly_rounded_sqrt: invocations.iter().any(precise_sqrt),
            },
            versionless: first.last_joined("-mcode-object-version=") == Some("none")
                && matches!(job.product, Product::Bitcode | Product::IrText),
            relocatable_device_code: job.flags.relocatable_device_code,
        }
    }
}

impl Settings {
    /// Our back end optimises at every level, and leaves loops alone only where size is asked for.
    pub fn unrolls_in_own_back_end(&self) -> bool {
        self.passes.unroll_loops || self.level == OptLevel::O0
    }
}

/// Whether the back end may fuse any product and sum, whatever their instructions say. IR keeps its own choices.
fn fuses_everything(invocation: &Invocation) -> bool {
    let is_relaxed =
        invocation.has("-cl-fast-relaxed-math") || invocation.has("-cl-unsafe-math-optimizations");
    invocation.language != Language::LlvmIr
        && invocation.last_joined("-ffp-contract=").map_or(is_relaxed, |mode| mode == "fast")
}

/// The flags whose settings `bridge/machine.cpp` copies.
fn machine_flags(invocation: &Invocation) -> Vec<String> {
    const STARTS: &[&str] = &[
        "-debugger-tuning=",
        "-faddrsig",
        "-falign-loops=",
        "-fdata-sections",
        "-fforce-dwarf-frame",
        "-ffunction-sections",
        "-fno-dwarf-directory-asm",
        "-fno-preserve-as-comments",
        "-fno-unique-section-names",
        "-fno-use-init-array",
        "-fno-verbose-asm",
        "-fno-zero-initialized-in-bss",
        "-fseparate-named-sections",
        "-fstack-size-section",
        "-gdwarf64",
        "-gstrict-dwarf",
        "-massembler-fatal-warnings",
        "-massembler-no-warn",
        "-msave-temp-labels",
    ];
    let words = flags(&invocation.cc1).map(|flag| flag.word);
    words.filter(|word| STARTS.iter().any(|start| word.starts_with(start))).map(String::from).collect()
}

/// The patterns of `-Rpass`, `-Rpass-missed` and `-Rpass-analysis`.
pub fn remark_patterns(job: &Job) -> [String; 3] {
    ["-Rpass", "-Rpass-missed", "-Rpass-analysis"].map(|name| {
        let pattern = |flag: Flag<'_>| match flag.word.strip_prefix(name)? {
            "" => Some(".*".to_owned()),
            rest => rest.strip_prefix('=').map(String::from),
        };
        job.flags.iter().filter_map(pattern).last().unwrap_or_default()
    })
}

pub fn has_remarks(job: &Job) -> bool {
    remark_patterns(job).iter().any(|pattern| !pattern.is_empty())
}
