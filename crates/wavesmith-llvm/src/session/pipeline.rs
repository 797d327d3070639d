//! Takes a job's one module to its product, as the [`Plan`] says. docs/architecture.md explains the order of the steps.

use super::{
    plan::{Optimizer, Plan},
    timer::StageTimer,
};
use crate::{
    attributes::{self, VERSION_FLAG},
    fast::{self, Attempt, Tables},
    hidden_arguments,
    ir::{Machine, MachineKey, Machines, Module, PassOptions, SIMPLIFIED, UNTOUCHED, Value},
    library::{Controls, Library, LibraryConfig},
    llvm_options, llvm19,
    pieces::{Partition, Phase, PieceThreads},
    progress,
    report::{Failed, Report, Step},
    settings::{Platform, Settings},
    stages::{
        backend_messages::{Explainer, LdsUse},
        exports, intrinsics, kernel_bodies, last_checks,
        link_library::{LibraryLink, OtherObjects},
        printf, undefined,
    },
    workarounds,
};
use wavesmith_job::{
    Diagnostic, Job, Lookup, Place, Product, Stage,
    options::{Backend, OptLevel},
};
use wavesmith_object::demangle;

/// The attribute that holds the level at which a function in bitcode was optimised.
const OPTIMIZED: &str = "wavesmith-optimized";

/// The attribute of a function in bitcode that an earlier job would have optimised, but for our own back end.
const DEFERRED: &str = "wavesmith-deferred";

pub struct Pipeline<'a> {
    pub job: &'a Job,
    pub plan: Plan,
    pub platform: Platform,
    pub settings: Settings,
    pub other_objects: &'a OtherObjects<'a>,
    pub library: &'a mut Library,
    pub machines: &'a mut Machines,
    pub piece_threads: &'a mut PieceThreads,
    pub tables: &'a mut Tables,
    /// What our own back end has made.
    pub attempt: Option<Attempt>,
    pub explainer: Explainer<'a>,
    pub timer: &'a mut StageTimer,
    /// Gets the paths at which the device libraries were looked for.
    pub lookups: &'a mut Vec<Lookup>,
    pub report: &'a Report,
}

impl Pipeline<'_> {
    pub fn run(mut self, module: &Module<'_>) -> Step<Vec<Vec<u8>>> {
        let version = (!self.settings.versionless).then(|| self.platform.version.number() * 100);
        module.set_integer_flag(VERSION_FLAG, version);
        printf::drop_repeated_formats(module);
        if self.plan.optimizer == Optimizer::Minimal
            && module.functions().any(|it| it.attribute(DEFERRED).is_some())
        {
            self.plan.optimizer = Optimizer::Full;
            (self.settings.level, self.settings.passes.unroll_loops) = (OptLevel::O3, true);
        }
        if self.plan.transform {
            let transformed = self.transform(module);
            self.explainer.relay(module.context.take_messages(), self.report)?;
            transformed?;
        }
        match self.job.product {
            Product::Bitcode => Ok(vec![llvm19::bitcode_for(self.job, module, self.report)?]),
            Product::IrText | Product::Preprocessed => Ok(vec![module.text()]),
            Product::Assembly | Product::Object => match self.attempt.take() {
                Some(Attempt { object: Some(own), leaves_work_for_llvm: false, .. }) => Ok(vec![own]),
                attempt => {
                    Ok(attempt.and_then(|it| it.object).into_iter().chain(self.generate(module)?).collect())
                }
            },
        }
    }

    fn transform(&mut self, module: &Module<'_>) -> Step {
        progress::begin("preparing the module", "");
        let machine = &*self.machines.get(&self.settings.machine);
        let lookups = self.library.index.choose(self.job);
        self.lookups.extend(lookups.map_err(|message| self.report.fail(Diagnostic::error(message)))?);
        // This reads the user's definitions of the controls, so it comes before unused ones are dropped.
        let config = self.library_config(module);
        if self.plan.link_library {
            config.controls.define_in(module);
        }
        let mut changed = self.drop_unneeded(module, machine);
        self.lower(module, machine)?;
        self.timer.finish(Stage::Lower);

        changed |= self.link_library(module, &config)?;
        self.timer.finish(Stage::Library);

        if self.plan.try_own_back_end {
            if !self.try_own_back_end(module)? {
                return Ok(());
            }
            kernel_bodies::inline(module, false);
        }
        progress::begin("optimising", "");
        match self.plan.optimizer {
            Optimizer::Off => {}
            _ if self.plan.defer_optimizing => {
                module.defined_functions().for_each(|it| it.set_attribute(DEFERRED, ""))
            }
            Optimizer::Minimal => {
                machine.run(module, "default<O0>,globaldce", self.settings.passes);
                hidden_arguments::clear_inferred(module);
                hidden_arguments::infer(module, machine);
            }
            Optimizer::Full if !changed && self.is_optimized_already(module) => {
                machine.run(module, "globaldce", self.settings.passes);
                // What an earlier job inferred still holds if the kernels call only intrinsics.
                if module.functions().any(|it| !it.is_kernel() && !it.name().starts_with("llvm.")) {
                    hidden_arguments::clear_inferred(module);
                    hidden_arguments::infer(module, machine);
                }
            }
            Optimizer::Full => {
                self.optimize(module, machine)?;
                // The optimiser may have added calls to library functions that were not needed before.
                if self.link_library(module, &config)? {
                    self.optimize(module, machine)?;
                }
            }
        }
        if self.plan.mark_routed {
            intrinsics::mark_routed(module);
        }
        self.timer.finish(Stage::Optimize);
        Ok(())
    }

    /// Returns whether anything is left for LLVM.
    fn try_own_back_end(&mut self, module: &Module<'_>) -> Step<bool> {
        let Platform { target: Some(target), version, wave_size } = self.platform else { return Ok(true) };
        let platform = wavesmith_codegen::Platform { target, version, wave_size };
        let request = fast::Request { job: self.job, platform, settings: &self.settings };
        let attempt = self.attempt.insert(fast::attempt(module, &request, self.tables));
        self.timer.finish(Stage::FastBackEnd);
        if !attempt.trace.is_empty() {
            // The constructor would shorten it.
            let mut note = Diagnostic::note("");
            note.message = attempt.trace.trim_end().into();
            self.report.add(note);
        }
        for note in attempt.notes.iter().filter(|_| self.job.flags.backend == Backend::FastOnly) {
            if let Some(reason) = &note.fallback {
                let message = format!("'{}' needs LLVM's back end, since {reason}", demangle(&note.kernel));
                self.report.add(Diagnostic::error(message).at(self.job.only_input().map(Place::file)));
            }
        }
        self.report.check().map(|()| attempt.leaves_work_for_llvm)
    }

    /// Drops what nothing needs, and ties the rest to the GPU. Returns whether the optimiser could now do more.
    fn drop_unneeded(&self, module: &Module<'_>, machine: &Machine) -> bool {
        workarounds::before_optimizing(module, self.platform.wave_size);
        exports::define_c99_inlines(module);
        let mut changed =
            module.defined_functions().any(|function| kernel_bodies::is_body(function) && function.is_used());
        if self.plan.inline_kernel_bodies {
            kernel_bodies::inline(module, self.plan.defer_kernel_bodies);
        }
        if self.plan.internalize {
            for symbol in self.other_objects.mentioned.iter().filter_map(|name| module.symbol(name)) {
                exports::keep_for_other_objects(symbol);
            }
            // The library may call the user's replacement for one of its functions.
            let keep = |symbol: Value<'_>| {
                self.library.index.has(symbol.name()) || self.other_objects.mentioned.contains(symbol.name())
            };
            changed |= exports::internalize_unneeded(module, self.plan.may_be_library, &keep);
        }
        machine.run(module, "globaldce", PassOptions::default());
        let MachineKey { processor, features, .. } = &self.settings.machine;
        for function in module.defined_functions() {
            attributes::set_target(function, processor, features);
        }
        changed
    }

    /// Turns printf and maths intrinsics into calls to the library.
    fn lower(&self, module: &Module<'_>, machine: &Machine) -> Step {
        let optimizes = self.plan.optimizer == Optimizer::Full;
        if self.plan.lower_printf
            && let Some(function) = printf::prepare(module, machine, optimizes, self.report)?
        {
            workarounds::with_terminated_strings(module, function, || printf::lower(module, machine));
        }
        let is_library = |name: &str| self.library.index.is_from_rocm(name);
        if optimizes && self.has_calls_to_simplify(module, &is_library) {
            // LLVM can turn pow(x, 2) into x * x, or sin and cos into sincos, only before they are routed.
            let passes = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,amdgpu-simplifylib)";
            machine.run(module, passes, self.settings.passes);
        }
        if self.plan.route_intrinsics {
            intrinsics::route(module, &is_library);
        }
        Ok(())
    }

    /// Whether simplifying library calls could change which functions the library has to supply.
    fn has_calls_to_simplify(&self, module: &Module<'_>, is_library: &dyn Fn(&str) -> bool) -> bool {
        if module.defined_functions().all(|function| function.attribute(OPTIMIZED).is_some()) {
            return false;
        }
        // LLVM turns calls to these into calls to other functions.
        let is_rewritable = |function: Value<'_>| {
            let parts = ["sin", "cos", "pow", "root", "sqrt", "_pipe"];
            function.is_declaration() && parts.iter().any(|part| function.name().contains(part))
        };
        let may_add_calls = llvm_options::allows_new_library_calls(&self.settings.machine.llvm_options)
            && module.functions().any(is_rewritable);
        may_add_calls || (self.plan.route_intrinsics && intrinsics::any_to_route(module, is_library))
    }

    fn library_config(&self, module: &Module<'_>) -> LibraryConfig {
        let machine = &self.settings.machine;
        let denormal_mode = attributes::denormal_mode(module);
        let flushes = denormal_mode.as_deref().is_some_and(|mode| mode.starts_with("preserve-sign"));
        let shared_features = attributes::shared(module, |function| {
            function.attribute(attributes::FEATURES).unwrap_or_default()
        });
        LibraryConfig {
            machine: MachineKey { level: 3, ..machine.clone() },
            controls: Controls::new(&self.platform, self.settings.maths, flushes).with_maths_of(module),
            features: attributes::merge_features(shared_features.unwrap_or_default(), &machine.features),
            denormal_mode,
            library: self.library.index.identity(),
        }
    }

    /// Returns whether the optimiser could now do more.
    fn link_library(&mut self, module: &Module<'_>, config: &LibraryConfig) -> Step<bool> {
        if !self.plan.link_library {
            return Ok(false);
        }
        let mut link = LibraryLink {
            library: self.library,
            config,
            machine: &self.machines.get(&config.machine),
            platform: self.platform,
            dropped: &self.job.dropped_groups,
            other_objects: self.other_objects,
            is_whole_program: self.plan.internalize,
        };
        let mut changed = link.resolve(module, self.report)?;
        // By then, variables have been exported for the kernels that our own back end has made.
        if self.plan.internalize && self.attempt.is_none() {
            let keep = |symbol: Value<'_>| self.other_objects.mentioned.contains(symbol.name());
            changed |= exports::internalize_unneeded(module, self.plan.may_be_library, &keep);
        }
        progress::begin("optimising", "");
        Ok(changed)
    }

    /// Whether an earlier job optimised every function, at this job's level.
    fn is_optimized_already(&self, module: &Module<'_>) -> bool {
        let level = self.settings.level.to_string();
        module.defined_functions().all(|function| function.attribute(OPTIMIZED) == Some(&level))
    }

    fn partition(&self, module: &Module<'_>, phase: Phase) -> Option<Partition> {
        if self.plan.allow_pieces { Partition::new(module, phase) } else { None }
    }

    fn optimize(&mut self, module: &Module<'_>, machine: &Machine) -> Step {
        hidden_arguments::clear_inferred(module);
        let (level, options) = (self.settings.level.to_string(), self.settings.passes);
        let passes = format!("globaldce,default<O{level}>");
        // The optimiser infers hidden arguments too, but not for `optnone` functions.
        let mut must_infer =
            module.defined_functions().any(|function| function.has_enum_attribute("optnone"));
        if let Some(partition) = self.partition(module, Phase::Optimize) {
            let pieces = self.piece_threads.map(module, &partition, machine, |piece, machine| {
                machine.run(piece, &passes, options);
                piece.bitcode()
            });
            self.reassemble(module, &partition, &pieces)?;
            // A piece could infer nothing about a function that another piece defines.
            if module.defined_functions().any(|function| !function.is_local() && !function.calls().is_empty())
            {
                hidden_arguments::clear_inferred(module);
                must_infer = true;
            }
        } else {
            machine.run(module, &passes, options);
        }
        if must_infer {
            hidden_arguments::infer(module, machine);
        }
        for function in module.defined_functions() {
            function.remove_attribute(SIMPLIFIED);
            function.remove_attribute(DEFERRED);
            if self.plan.mark_optimized && function.attribute(UNTOUCHED).is_none() {
                function.set_attribute(OPTIMIZED, &level);
            }
        }
        Ok(())
    }

    /// Replaces the contents of `module` with the bitcode of its pieces.
    fn reassemble(&self, module: &Module<'_>, partition: &Partition, bitcodes: &[Vec<u8>]) -> Step {
        let mut pieces = Vec::new();
        for bitcode in bitcodes {
            let piece = module.context.read_bitcode(bitcode);
            pieces.push(piece.map_err(|reason| self.report.fail(Diagnostic::error(reason)))?);
        }
        if module.reassemble(&partition.left_out, pieces) { Ok(()) } else { Err(Failed) }
    }

    fn generate(&mut self, module: &Module<'_>) -> Step<Vec<Vec<u8>>> {
        if self.plan.refuse_undefined {
            undefined::check(
                module,
                &self.other_objects.provided,
                &self.library.index,
                self.explainer.locator,
                self.job.only_input(),
                self.report,
            )?;
        }
        self.explainer.relay(last_checks::run(module), self.report)?;
        if self.plan.record_needs {
            exports::record_needs(module, self.platform.wave_size);
        }
        if let Some(processor) = self.explainer.processor {
            self.explainer.lds = LdsUse::of(module, processor);
            workarounds::before_generating(module, processor);
        }
        progress::begin("generating code", "");
        let machine = &*self.machines.get(&self.settings.machine);
        let parts = if self.job.product == Product::Assembly {
            vec![Machine::assembly(&self.settings.machine, module)]
        } else if let Some(partition) = self.partition(module, Phase::Generate) {
            self.piece_threads.map(module, &partition, machine, |piece, machine| machine.object(piece))
        } else {
            vec![machine.object(module)]
        };
        self.explainer.relay(module.context.take_messages(), self.report)?;
        Ok(parts)
    }
}
