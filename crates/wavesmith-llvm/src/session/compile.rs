//! Carries out one job, from its inputs to one module. `pipeline.rs` takes it from there.

use super::{
    leftovers::{self, Leftovers},
    pipeline::Pipeline,
    plan::Plan,
    timer::StageTimer,
};
use crate::{
    disk_cache::DiskCache,
    driver::Driver,
    fast::Tables,
    ffi,
    files::Files,
    headers, hidden_arguments,
    invocation::Invocation,
    ir::{AssemblyPositions, Context, Machines, Module},
    library::Library,
    llvm_options,
    pieces::PieceThreads,
    preamble::Preambles,
    report::{Report, Step},
    settings::{Claims, Platform, Settings},
    stages::{
        assemble, backend_messages::Explainer, export_library, exports, front_end::Unit, hip_atomics,
        link_library::OtherObjects, link_modules, linked_bitcode, read_ir, source_locator::SourceLocator,
    },
    workarounds,
};
use wavesmith_job::{Diagnostic, Job, Language, Lookup, Outcome, Place, Product, Side, Source, Stage};

/// What a worker keeps between jobs. None of it changes a result.
pub struct Session {
    driver: Driver,
    preambles: Preambles,
    library: Library,
    machines: Machines,
    piece_threads: PieceThreads,
    tables: Tables,
    pub leftovers: Leftovers,
    /// Set once a job has changed LLVM's global state in a way that cannot be undone.
    pub must_exit: bool,
}

impl Session {
    pub fn new(cache: DiskCache) -> Self {
        Self {
            driver: Driver::default(),
            preambles: Preambles::new(cache.clone()),
            library: Library::new(cache),
            machines: Machines::default(),
            piece_threads: PieceThreads::default(),
            tables: Tables::default(),
            leftovers: Leftovers::default(),
            must_exit: false,
        }
    }

    pub fn compile(&mut self, job: &Job) -> Outcome {
        if job.flags.no_reuse {
            // The worker ends after this job, so that the next job reuses nothing either.
            *self = Self { must_exit: true, ..Self::new(DiskCache::default()) };
            ffi::wavesmith_stop_remembering();
        }
        let report = Report::default();
        let mut timer = StageTimer::start();
        let mut lookups = Vec::new();
        let files = Files::new(job);
        let parts = files.while_serving_llvm(|| match &job.sources[..] {
            _ if job.side == Side::Host => self.compile_for_host(job, &files, &report).map(|made| vec![made]),
            _ if job.product == Product::Preprocessed => {
                self.preprocess(job, &files, &report).map(|text| vec![text])
            }
            [source] if source.language.is_assembly() => {
                self.assemble(job, source, &files, &report).map(|object| vec![object])
            }
            _ => {
                let context = self.leftovers.context_for(job);
                let parts = self.build(job, &context, &files, &mut timer, &mut lookups, &report);
                self.leftovers.add(context, job, parts.as_deref().unwrap_or_default());
                parts
            }
        });
        timer.finish(if timer.timings.is_empty() { Stage::FrontEnd } else { Stage::Generate });
        if parts.is_err() {
            explain_failure(&files, &report);
        }
        // Machines may share a cache, and `-march=native` means something else on each.
        let is_for_this_cpu =
            job.flags.iter().any(|flag| matches!(flag.word, "-march=native" | "-mtune=native"));
        let volatile = self.must_exit || files.saw_clock() || is_for_this_cpu;
        let aliases = files.aliases();
        lookups.extend(files.into_lookups());
        Outcome {
            parts: parts.unwrap_or_default().into_iter().map(Into::into).collect(),
            diagnostics: report.into_diagnostics(),
            timings: timer.timings,
            volatile,
            aliases,
            lookups,
        }
    }

    /// Does what need not delay an answer. Returns whether a next step is to be expected.
    pub fn tidy(&mut self) -> bool {
        self.leftovers.tidy(self.preambles.last_used.as_ref())
    }

    /// The whole device library, as one module of bitcode.
    pub fn export_library(&mut self, job: &Job) -> Outcome {
        let report = Report::default();
        let parts = match export_library::export(&mut self.library.index, job, &report) {
            Ok(bitcode) => vec![bitcode.into()],
            Err(_) => Vec::new(),
        };
        Outcome { parts, diagnostics: report.into_diagnostics(), ..Outcome::default() }
    }

    fn compile_for_host(&mut self, job: &Job, files: &Files<'_>, report: &Report) -> Step<Vec<u8>> {
        let [source @ Source { language: Language::Hip | Language::C | Language::Cpp, .. }] =
            &job.sources[..]
        else {
            return Err(
                report.fail(Diagnostic::error("a compile for the host takes one source in HIP, C or C++"))
            );
        };
        ffi::wavesmith_register_host();
        let invocation = &self.driver.host_invocation(job, source.language, files, report)?;
        let _options =
            llvm_options::apply(&llvm_options::requested(invocation, report), &mut self.must_exit, report)?;
        files.search_for_assembly(invocation.include_folders());
        let preambles = (!job.flags.no_reuse).then_some(&mut self.preambles);
        Unit { source, invocation, files }.compile_for_host(job.product, preambles, report)
    }

    fn preprocess(&mut self, job: &Job, files: &Files<'_>, report: &Report) -> Step<Vec<u8>> {
        let platform = Claims::of_job(job, report)?.settle(job.product, report)?;
        let mut text = Vec::new();
        for source in &job.sources {
            if matches!(source.language, Language::LlvmIr | Language::Assembly) {
                return Err(report.fail(
                    Diagnostic::error("only source can be preprocessed").at(Place::file(&source.name)),
                ));
            }
            let invocation = &self.driver.invocation(job, &platform, source.language, files, report)?;
            text.extend(Unit { source, invocation, files }.preprocess(report)?);
        }
        Ok(text)
    }

    fn assemble(&mut self, job: &Job, source: &Source, files: &Files<'_>, report: &Report) -> Step<Vec<u8>> {
        let provisional = Claims::of_job(job, report)?.settle(Product::Preprocessed, report)?;
        let invocation = &self.driver.invocation(job, &provisional, source.language, files, report)?;
        let text = assemble::text(Unit { source, invocation, files }, report)?;

        let mut claims = Claims::of_job(job, report)?;
        let by = format!("'{}'", source.name);
        if let Some(version) = assemble::declared_version(&text) {
            claims.version(version, &by, report)?;
        }
        // A target that contradicts the job is left to the assembler, whose error shows the line.
        let fits = |target| provisional.target.is_none_or(|wanted| wanted.merge(target).is_some());
        if let Some(target) = assemble::declared_target(&text).filter(|target| fits(*target)) {
            claims.target(target, &by, report)?;
        }
        let platform = claims.settle(job.product, report)?;
        let invocation = &self.driver.invocation(job, &platform, Language::Assembly, files, report)?;
        let _options =
            llvm_options::apply(&llvm_options::requested(invocation, report), &mut self.must_exit, report)?;
        assemble::assemble(Unit { source, invocation, files }, &text, &platform, report)
    }

    fn build(
        &mut self,
        job: &Job,
        context: &Context,
        files: &Files<'_>,
        timer: &mut StageTimer,
        lookups: &mut Vec<Lookup>,
        report: &Report,
    ) -> Step<Vec<Vec<u8>>> {
        let is_last_step = leftovers::is_last_step(job);
        if is_last_step {
            context.discard_names(true);
        }
        // IR comes first, since it may settle the version or the wave size that source is compiled for.
        let mut claims = Claims::of_job(job, report)?;
        let mut modules: Vec<Option<Module<'_>>> = Vec::new();
        for source in &job.sources {
            modules.push(match source.language {
                Language::LlvmIr => Some(read_ir::read(context, source, &mut claims, report)?),
                _ => None,
            });
        }
        if is_last_step {
            modules.iter().flatten().for_each(Module::order_uses);
        }
        timer.finish(Stage::FrontEnd);
        let has_version = claims.has_version() || modules.iter().any(Option::is_none);
        let platform = claims.settle(job.product, report)?;
        let invocations = self.invocations(job, &platform, files, report)?;
        let requested = llvm_options::requested(&invocations[0], report);
        let _options = llvm_options::apply(&requested, &mut self.must_exit, report)?;
        let mut settings = Settings::new(job, &platform, &invocations, requested);
        let only_links = job.product == Product::Bitcode && !settings.run_optimizer;
        // If nothing names a version and nothing needs one yet, the choice is left to a later job.
        settings.versionless |= !has_version && (platform.target.is_none() || only_links);
        files.search_for_assembly(invocations.iter().flat_map(Invocation::include_folders));
        timer.finish(Stage::Options);

        let (mut units, mut positions, mut named) = (Vec::new(), AssemblyPositions::default(), Vec::new());
        for (source, module) in job.sources.iter().zip(modules) {
            let invocation = invocations
                .iter()
                .find(|invocation| invocation.language == source.language)
                .unwrap_or(&invocations[0]);
            let unit = Unit { source, invocation, files };
            let module = match module {
                Some(module) => module,
                None => {
                    units.push(unit);
                    let preambles = (!job.flags.no_reuse).then_some(&mut self.preambles);
                    match unit.compile(context, preambles, &mut positions, report) {
                        Ok(module) => {
                            if job.flags.for_checks {
                                module.start_variables_as_unset();
                            }
                            module
                        }
                        // The other sources may have errors to report too.
                        Err(_) => {
                            headers::explain_failure(job, invocation, files, report);
                            continue;
                        }
                    }
                }
            };
            linked_bitcode::link(&module, unit, report)?;
            positions.load(&module);
            hidden_arguments::mark_hip_kernels(&module);
            hip_atomics::allow_any_memory(&module, invocation);
            workarounds::widen_half_arguments(&module);
            workarounds::join_static_variables(&module);
            exports::drop_unit_marker(&module);
            named.push((source.name.as_str(), module));
        }
        report.check()?;
        timer.finish(Stage::FrontEnd);

        let locator = SourceLocator::new(&units, files);
        let processor = platform.target.map(|target| target.processor());
        let explainer =
            Explainer { job, processor, locator: &locator, positions: &positions, lds: Default::default() };
        let linked = link_modules::link(context, named, report);
        explainer.relay(context.take_messages(), report)?;
        let module = linked?;
        if matches!(job.product, Product::Bitcode | Product::IrText) {
            positions.store(&module);
        }
        let pipeline = Pipeline {
            job,
            plan: Plan::new(job, &platform, &settings),
            platform,
            settings,
            other_objects: &OtherObjects::of(job),
            library: &mut self.library,
            machines: &mut self.machines,
            piece_threads: &mut self.piece_threads,
            tables: &mut self.tables,
            attempt: None,
            explainer,
            timer,
            lookups,
            report,
        };
        let parts = pipeline.run(&module);
        module.leave_in_context();
        parts
    }

    /// The flags for each language in the job. There is always one.
    fn invocations(
        &mut self,
        job: &Job,
        platform: &Platform,
        files: &Files<'_>,
        report: &Report,
    ) -> Step<Vec<Invocation>> {
        let mut invocations: Vec<Invocation> = Vec::new();
        let mut languages: Vec<_> = job.sources.iter().map(|source| source.language).collect();
        if languages.is_empty() {
            languages.push(Language::LlvmIr);
        }
        for language in languages {
            if !invocations.iter().any(|invocation| invocation.language == language) {
                invocations.push(self.driver.invocation(job, platform, language, files, report)?);
            }
        }
        Ok(invocations)
    }
}

/// Makes sure that a failed job has an error, and names the paths that were not read.
fn explain_failure(files: &Files<'_>, report: &Report) {
    if report.check().is_ok() {
        report.add(Diagnostic::error("LLVM failed without saying why"));
    }
    for path in files.endless_paths() {
        let path = path.display();
        report.add(Diagnostic::note(format!(
            "{path} was not read, since it is a device or pipe, or may never end"
        )));
    }
}
