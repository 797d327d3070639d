//! Tries each kernel of a module.

use super::{guard::guarded, instruction_set::Tables, remainder, verify::verify};
use crate::{
    attributes,
    ir::{Exporter, Module, Value},
    progress,
    settings::{self, Settings},
};
use wavesmith_codegen::{
    CompiledKernel, Contents, Platform, Scrutiny, Unsupported, compile, source::Storage, write_object,
};
use wavesmith_job::{Job, Product};
use wavesmith_object::BackendNote;

/// Parts of the names of features that change how code has to be made.
const SPECIAL_FEATURES: [&str; 4] = ["+tgsplit", "+precise-memory", "-unaligned-", "+dynamic-vgpr"];

pub struct Request<'a> {
    pub job: &'a Job,
    pub platform: Platform,
    pub settings: &'a Settings,
}

#[derive(Default)]
pub struct Attempt {
    /// It has the kernels that were made, and the notes. `None` if the product is no object.
    pub object: Option<Vec<u8>>,
    pub notes: Vec<BackendNote>,
    /// If so, the kernels that were made have been taken out of the module.
    pub leaves_work_for_llvm: bool,
    /// What `--trace-backend` asks for.
    pub trace: String,
}

impl Request<'_> {
    /// Why no kernel of the module can be made.
    fn obstacle(&self, module: &Module<'_>) -> Option<Unsupported> {
        let (processor, wave_size) = (self.platform.target.processor(), self.platform.wave_size);
        let reports = self.settings.passes.instrument || settings::has_remarks(self.job);
        let reason = match () {
            _ if !processor.has_own_back_end(wave_size) => {
                format!("the fast back end has no {wave_size} code for {processor}")
            }
            _ if self.job.product == Product::Assembly => "only LLVM writes assembly".into(),
            _ if module.has_debug_information() || self.job.flags.for_checks => {
                "only LLVM writes debug information".into()
            }
            _ if reports => "the flags are about LLVM's passes".into(),
            _ => return None,
        };
        Some(Unsupported(reason))
    }

    fn features_of(&self, kernel: Value<'_>) -> Result<String, Unsupported> {
        let (own, shared) =
            (kernel.attribute(attributes::FEATURES).unwrap_or_default(), &self.settings.machine.features);
        let is_special = |feature: &&str| {
            let is_setting = feature.ends_with("xnack")
                || feature.ends_with("sramecc")
                || feature.starts_with("+wavefrontsize");
            SPECIAL_FEATURES.iter().any(|it| feature.starts_with(it))
                || (is_setting && !shared.split(',').any(|it| it == *feature))
        };
        match own.split(',').find(is_special) {
            Some(feature) => Err(Unsupported::has(format_args!("the feature {feature}"))),
            None if remainder::is_referred_to(kernel) => Err(Unsupported("other code refers to it".into())),
            None => Ok(own.into()),
        }
    }

    /// Sources that differ give different suffixes.
    fn local_suffix(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        self.job
            .sources
            .iter()
            .for_each(|source| _ = hasher.update(source.name.as_bytes()).update(&source.bytes));
        format!(".{}", &hasher.finalize().to_hex()[..16])
    }
}

pub fn attempt(module: &Module<'_>, request: &Request<'_>, tables: &mut Tables) -> Attempt {
    progress::begin("generating code with the fast back end", "");
    let (platform, obstacle, suffix) =
        (request.platform, request.obstacle(module), || request.local_suffix());
    let functions: Vec<_> = module.defined_functions().filter(|function| function.is_kernel()).collect();
    let mut exporter = Exporter::new(module, &suffix);
    let describe = |&kernel| {
        obstacle.clone().map_or(Ok(()), Err)?;
        exporter.kernel(kernel, &request.features_of(kernel)?, request.settings.unrolls_in_own_back_end())
    };
    let kernels: Vec<_> = functions.iter().map(describe).collect();
    let (exported, variables) = exporter.finish();

    let (table, mut attempt) = (tables.get(platform.target.processor()), Attempt::default());
    let (mut compiled, mut made): (Vec<CompiledKernel<'_>>, _) = (Vec::new(), Vec::new());
    for (kernel, &function) in kernels.iter().zip(&functions) {
        progress::note_function(function.name().as_bytes());
        let mut trace =
            |pass: &str, text: String| attempt.trace += &format!("{} after {pass}:\n{text}", function.name());
        let trace = request.job.flags.traces_backend.then_some(&mut trace as _);
        let result = guarded(|| {
            let scrutiny = Scrutiny { checks: cfg!(debug_assertions), trace };
            let kernel =
                compile(&exported, kernel.as_ref().map_err(Clone::clone)?, platform, table, scrutiny)?;
            verify(platform, &kernel).map(|()| kernel)
        });
        attempt
            .notes
            .push(BackendNote::new(function.name(), result.as_ref().err().map(Unsupported::to_string)));
        made.extend(result.is_ok().then_some(function));
        compiled.extend(result);
    }

    for index in compiled.iter().flat_map(CompiledKernel::variables) {
        let described = &exported.variables[index as usize];
        if described.storage == Storage::Elsewhere {
            remainder::share(variables[index as usize], &described.name);
        }
    }
    attempt.leaves_work_for_llvm = made.is_empty() || remainder::has_more(module, &made);
    if request.job.product == Product::Object && !functions.is_empty() {
        let printf_formats = if made.is_empty() { Vec::new() } else { module.strings(c"llvm.printf.fmts") };
        let contents = Contents {
            module: &exported,
            kernels: compiled,
            printf_formats: &printf_formats,
            notes: &attempt.notes,
        };
        attempt.object = Some(write_object(platform, table, contents));
    }
    if attempt.leaves_work_for_llvm {
        made.into_iter().for_each(|kernel| remainder::remove_kernel(module, kernel));
    }
    attempt
}
