//! Pulls in the library functions that a module needs.

use super::{exits, printf};
use crate::{
    ir::{Linkage, Machine, Module, Value},
    library::{Library, LibraryConfig, LibraryIndex},
    progress,
    report::{Failed, Report, Step},
    settings::Platform,
};
use std::collections::{BTreeSet, HashSet};
use wavesmith_job::{Diagnostic, Job, LibraryGroup};
use wavesmith_object::demangle;
use wavesmith_target::CodeObjectVersion;

/// The symbols of the objects that the module will be linked with.
#[derive(Default)]
pub struct OtherObjects<'a> {
    /// What they need.
    pub wanted: &'a [String],
    /// What they define.
    pub provided: HashSet<&'a str>,
    /// Both of those. If the module defines one of these, it stays visible, and the linker chooses.
    pub mentioned: HashSet<&'a str>,
}

impl<'a> OtherObjects<'a> {
    pub fn of(job: &'a Job) -> Self {
        let wavesmith_job::Linkage::Closed { wanted, provided, .. } = &job.linkage else {
            return Self::default();
        };
        Self {
            wanted,
            provided: provided.iter().map(String::as_str).collect(),
            mentioned: wanted.iter().chain(provided).map(String::as_str).collect(),
        }
    }

    fn want(&self, name: &str) -> bool {
        self.wanted.iter().any(|wanted| wanted == name)
    }
}

pub struct LibraryLink<'a> {
    pub library: &'a mut Library,
    pub config: &'a LibraryConfig,
    /// The machine that `config` describes.
    pub machine: &'a Machine,
    pub platform: Platform,
    pub dropped: &'a [LibraryGroup],
    pub other_objects: &'a OtherObjects<'a>,
    /// If so, even the library's variables become local, since no other module has to share them.
    pub is_whole_program: bool,
}

impl LibraryLink<'_> {
    /// Returns whether anything was linked.
    pub fn resolve(&mut self, module: &Module<'_>, report: &Report) -> Step<bool> {
        progress::begin("linking the device library", "");
        self.use_library_manglings(module);
        if let Some(exit) = module.symbol(exits::EXIT)
            && exit.is_declaration()
            && self.supplies(exits::EXIT)
        {
            exits::lower(module, exit);
        }
        let own: HashSet<String> = module
            .symbols()
            .filter(|symbol| !symbol.is_declaration())
            .map(|symbol| symbol.name().into())
            .collect();
        let mut uses_hostcall = false;
        let mut linked = false;
        let mut requested = HashSet::new();
        // The library may call a user's replacement that nothing else does, which may need more of the library.
        loop {
            let needed: Vec<_> =
                self.needed(module).into_iter().filter(|name| requested.insert(name.clone())).collect();
            if needed.is_empty() {
                break;
            }
            uses_hostcall |= self.link(module, &needed, &own, report)?;
            linked = true;
        }
        for symbol in
            module.symbols().filter(|symbol| !symbol.is_declaration() && !own.contains(symbol.name()))
        {
            let is_state = symbol.is_variable() && !symbol.is_constant_variable() && !symbol.is_in_lds();
            if self.other_objects.want(symbol.name()) {
                symbol.set_linkage(Linkage::LLVMWeakODRLinkage);
            } else if self.is_whole_program || !is_state {
                symbol.internalize();
            }
        }
        self.config.controls.define_in(module);
        if uses_hostcall && self.platform.version == CodeObjectVersion::V4 && printf::has_formats(module) {
            let error = Diagnostic::error(
                "code object version 4 has one argument for both the printf buffer and hostcall, which assert and malloc use",
            );
            return Err(report.fail(error.with_note("use code object version 5, or hostcall printf")));
        }
        Ok(linked)
    }

    /// Calls the library's built-ins by its own names, where a generic pointer is mangled in another way.
    fn use_library_manglings(&self, module: &Module<'_>) {
        let index = &self.library.index;
        let is_undefined = |function: &Value<'_>| {
            function.is_declaration() && !self.other_objects.provided.contains(function.name())
        };
        for function in module.functions().filter(is_undefined).collect::<Vec<_>>() {
            if let Some(name) = index.own_name_for(function.name()).filter(|name| *name != function.name()) {
                function.replace_with(module.declare(name, function.value_type()));
                function.erase();
            }
        }
    }

    /// Whether the library is to define `name`, in either mangling.
    fn supplies(&self, name: &str) -> bool {
        let index = &self.library.index;
        !self.other_objects.provided.contains(name)
            && index.own_name_for(name).is_some_and(|own| !index.is_dropped(own, self.dropped))
    }

    fn needed(&self, module: &Module<'_>) -> BTreeSet<String> {
        let index = &self.library.index;
        // A replacement for a library function is kept in case the library calls it. Until then, its needs do not count.
        let is_unused_replacement = |function: Value<'_>| {
            self.is_whole_program
                && function.is_function()
                && !function.is_kernel()
                && index.has(function.name())
                && !function.is_used()
                && !self.other_objects.want(function.name())
        };
        let is_live = |symbol: &Value<'_>| {
            symbol.referrers().into_iter().any(|referrer| !is_unused_replacement(referrer.owner()))
        };
        let used = module
            .symbols()
            .filter(|symbol| symbol.is_declaration() && index.has(symbol.name()))
            .filter(|symbol| is_live(symbol) && !printf::awaits_lowering(*symbol));
        let wanted =
            self.other_objects.wanted.iter().map(String::as_str).filter(|name| !module.exports(name));
        used.map(Value::name).chain(wanted).filter(|name| self.supplies(name)).map(String::from).collect()
    }

    /// Returns whether what it linked uses hostcall.
    fn link(
        &mut self,
        module: &Module<'_>,
        needed: &[String],
        own: &HashSet<String>,
        report: &Report,
    ) -> Step<bool> {
        let is_excluded = |index: &LibraryIndex, name: &str| {
            (own.contains(name) && module.exports(name))
                || self.other_objects.provided.contains(name)
                || index.is_dropped(name, self.dropped)
        };
        let (mut parts, mut uses_hostcall) = (Vec::new(), false);
        for wanted_name in needed {
            // Machine code cannot be made to call the other mangling, so the definition takes that name.
            let name = &self.library.index.own_name_for(wanted_name).unwrap_or(wanted_name).to_owned();
            let unreadable = |reason| {
                report.fail(Diagnostic::error(format!(
                    "cannot take '{}' from the device library: {reason}",
                    demangle(name)
                )))
            };
            self.check_processor(name, [name.as_str()], report)?;
            let prepared =
                self.library.prepare(name, self.config, self.machine, &is_excluded).map_err(unreadable)?;
            let included = prepared.dependencies.iter().filter(|(_, is_included)| **is_included);
            self.check_processor(name, included.map(|(symbol, _)| symbol.as_str()), report)?;
            uses_hostcall |= prepared.dependencies.contains_key("__ockl_hostcall_internal");
            if prepared.original.as_ref().is_some_and(|original| original.copy_to(module, wanted_name)) {
                continue;
            }
            let part = module.context.read_bitcode(&prepared.bitcode).map_err(unreadable)?;
            // The linker takes only what the module declares.
            if let Some(symbol) = part.symbol(name).filter(|symbol| symbol.is_function()) {
                symbol.set_name(wanted_name);
                module.declare(wanted_name, symbol.value_type());
            }
            parts.push(part);
        }
        if !parts.is_empty() && !module.link(parts, true) {
            return Err(Failed);
        }
        // OpenCL's event_t is a private pointer before 2.0 and a generic one since, under one mangled name. A call of
        // the wrong type would never be inlined.
        for function in needed.iter().filter_map(|name| module.symbol(name)).filter(|it| it.is_function()) {
            for call in function.calls() {
                call.cast_pointers_for(function);
            }
        }
        Ok(uses_hostcall)
    }

    /// Fails if any of the `symbols` that `name` needs is ROCm's, and ROCm's libraries do not know the GPU.
    fn check_processor<'s>(
        &self,
        name: &str,
        symbols: impl IntoIterator<Item = &'s str>,
        report: &Report,
    ) -> Step {
        let index = &self.library.index;
        if let Some(processor) = self.platform.target.map(|target| target.processor())
            && !index.supports(processor)
            && symbols.into_iter().any(|symbol| index.is_from_rocm(symbol))
        {
            let error = Diagnostic::error(format!(
                "'{}' needs ROCm's device libraries, which are older than {processor}",
                demangle(name)
            ));
            return Err(report.fail(error.with_note("name a newer ROCm's with --device-libs")));
        }
        Ok(())
    }
}
