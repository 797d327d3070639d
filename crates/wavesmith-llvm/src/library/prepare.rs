//! Prepares a library function for one kind of job: gathers what it uses, defines its controls, and optimises it.
//!
//! Every compile takes this path, cached or not, so the bytes do not depend on what ran before.

use super::{Controls, LibraryIndex};
use crate::{
    attributes,
    disk_cache::DiskCache,
    hidden_arguments,
    ir::{Context, Linkage, Machine, MachineKey, Module, Original, PassOptions, SIMPLIFIED},
    llvm_options,
};
use serde::{Deserialize, Serialize};
use std::{
    cell::LazyCell,
    collections::{BTreeMap, HashMap},
    rc::Rc,
};
use wavesmith_cache::Kind;
use wavesmith_job::Found;

/// All that a prepared function depends on, apart from the user's own definitions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct LibraryConfig {
    pub machine: MachineKey,
    pub controls: Controls,
    /// The same as the job's functions have, so that LLVM makes only one subtarget.
    pub features: String,
    pub denormal_mode: Option<String>,
    pub library: Vec<Found>,
}

#[derive(Serialize, Deserialize)]
pub struct PreparedFunction {
    #[serde(with = "serde_bytes")]
    pub bitcode: Vec<u8>,
    /// Each library symbol that the function reaches, and whether it was taken from the library.
    pub dependencies: BTreeMap<String, bool>,
    /// What is in the bitcode, if it can be copied with no linker.
    #[serde(skip)]
    pub original: Option<Original>,
}

/// What a worker keeps of the library between jobs.
pub struct Library {
    pub index: LibraryIndex,
    cache: DiskCache,
    /// It holds the originals.
    context: LazyCell<Rc<Context>>,
    /// A symbol can have several versions, since jobs may bring their own definitions of what it uses.
    prepared: HashMap<LibraryConfig, HashMap<String, Vec<Rc<PreparedFunction>>>>,
}

impl Library {
    pub fn new(cache: DiskCache) -> Self {
        let context = LazyCell::new((|| Rc::new(Context::new(&Default::default()))) as _);
        Self { index: LibraryIndex::default(), cache, context, prepared: HashMap::new() }
    }

    /// The symbol `name` with all that it uses, apart from the symbols for which `is_excluded` is true.
    pub fn prepare(
        &mut self,
        name: &str,
        config: &LibraryConfig,
        machine: &Machine,
        is_excluded: &dyn Fn(&LibraryIndex, &str) -> bool,
    ) -> Result<Rc<PreparedFunction>, String> {
        let index = &self.index;
        let fits = |prepared: &PreparedFunction| {
            prepared.dependencies.iter().all(|(name, included)| *included != is_excluded(index, name))
        };
        if let Some(symbols) = self.prepared.get(config)
            && let Some(versions) = symbols.get(name)
            && let Some(known) = versions.iter().find(|known| fits(known))
        {
            return Ok(Rc::clone(known));
        }
        let key = self.cache.key(Kind::Library, &(config, name));
        let mut prepared = match self.cache.get(key).filter(fits) {
            Some(prepared) => prepared,
            None => {
                let context = Context::new(&Default::default());
                context.discard_names(true);
                let (module, dependencies) = gather(&context, index, name, is_excluded)?;
                specialize(&module, name, config, machine);
                let prepared = PreparedFunction { bitcode: module.bitcode(), dependencies, original: None };
                // Other options may print or read files, which a cached result would skip.
                if config.machine.llvm_options.iter().all(|option| llvm_options::is_undoable(option)) {
                    self.cache.put(key, &prepared);
                }
                prepared
            }
        };
        prepared.original = Original::read(&self.context, &prepared.bitcode, name);
        let prepared = Rc::new(prepared);
        let symbols = self.prepared.entry(config.clone()).or_default();
        symbols.entry(name.into()).or_default().push(Rc::clone(&prepared));
        Ok(prepared)
    }
}

/// Links the slice of `root` with the slices of all that it uses.
fn gather<'c>(
    context: &'c Context,
    index: &LibraryIndex,
    root: &str,
    is_excluded: &dyn Fn(&LibraryIndex, &str) -> bool,
) -> Result<(Module<'c>, BTreeMap<String, bool>), String> {
    let mut dependencies = BTreeMap::from([(root.to_owned(), true)]);
    let mut pending = vec![root.to_owned()];
    let mut slices = Vec::new();
    while let Some(name) = pending.pop() {
        let slice = context.read_bitcode(&index.slice(&name)?)?;
        for symbol in slice.symbols() {
            let name = symbol.name();
            if !symbol.is_declaration() {
                // The linker would drop a `linkonce` definition that nothing before it uses.
                symbol.set_linkage(Linkage::LLVMExternalLinkage);
            } else if index.has(name) && !dependencies.contains_key(name) {
                let taken = !is_excluded(index, name);
                dependencies.insert(name.into(), taken);
                if taken {
                    pending.push(name.into());
                }
            }
        }
        slices.push(slice);
    }
    let module = slices.remove(0);
    if module.link(slices, false) { Ok((module, dependencies)) } else { Err("its parts do not link".into()) }
}

fn specialize(module: &Module<'_>, root: &str, config: &LibraryConfig, machine: &Machine) {
    for symbol in module.symbols().filter(|symbol| !symbol.is_declaration() && symbol.name() != root) {
        symbol.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
    }
    config.controls.define_in(module);
    hidden_arguments::clear_inferred(module);
    for function in module.defined_functions() {
        attributes::set_target(function, &config.machine.processor, &config.features);
        // Inferred for whatever GPU built the library.
        function.remove_attribute("amdgpu-waves-per-eu");
        if let Some(mode) = &config.denormal_mode {
            function.remove_attribute("denormal-fp-math");
            function.set_attribute(attributes::DENORMAL_MODE, mode);
        }
    }
    let options = PassOptions { unroll_loops: true, keep_printf: true, ..PassOptions::default() };
    machine.run(module, "thinlto-pre-link<O3>", options);
    for function in module.defined_functions() {
        // One that still makes calls may yet have something inlined into it.
        let mut callees = function.instructions().filter_map(|instruction| instruction.callee());
        if callees.all(|callee| callee.name().starts_with("llvm.")) {
            function.set_attribute(SIMPLIFIED, "");
        }
    }
    if let Some(root) = module.symbol(root) {
        root.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
    }
}
