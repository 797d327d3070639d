//! Readies a library function for one kind of job: gathers what it uses, settles its controls, and optimises it.
//!
//! Every compile takes this path, remembered or not, so the bytes do not depend on what ran before.

use super::{Controls, Library, Shelf};
use crate::{
    ir::{Context, Linkage, Machine, MachineKey, Module, PassOptions, SIMPLIFIED},
    llvm_options,
    stages::{attributes, hidden_arguments},
};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, rc::Rc};
use wavesmith_cache::Kind;
use wavesmith_job::Found;

/// All that a prepared function depends on, apart from the user's own definitions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Recipe {
    pub machine: MachineKey,
    pub controls: Controls,
    /// The job's own, so that LLVM needs one subtarget for both.
    pub features: String,
    pub denormal_mode: Option<String>,
    pub library: Vec<Found>,
}

#[derive(Serialize, Deserialize)]
pub struct Prepared {
    #[serde(with = "serde_bytes")]
    pub bitcode: Vec<u8>,
    /// Each library symbol that the function reaches, and whether it was taken from the library.
    pub reaches: BTreeMap<String, bool>,
}

impl Library {
    /// The symbol `name`, with all that it uses but for the symbols that `is_withheld` names.
    pub fn prepare(
        &mut self,
        name: &str,
        recipe: &Recipe,
        machine: &Machine,
        is_withheld: &dyn Fn(&Shelf, &str) -> bool,
    ) -> Result<Rc<Prepared>, String> {
        let shelf = &self.shelf;
        let fits = |prepared: &Prepared| {
            prepared.reaches.iter().all(|(name, taken)| *taken != is_withheld(shelf, name))
        };
        if let Some(known) =
            self.prepared.get(recipe).and_then(|symbols| symbols.get(name)?.iter().find(|known| fits(known)))
        {
            return Ok(Rc::clone(known));
        }
        let key = self.disk.key(Kind::Library, &(recipe, name));
        // Other options may print, or read files.
        let is_shared = recipe.machine.llvm_options.iter().all(|option| llvm_options::is_undoable(option));
        let prepared = Rc::new(match self.disk.get(key).filter(fits) {
            Some(prepared) => prepared,
            None => {
                let context = Context::new(&Default::default());
                context.discard_names(true);
                let (module, reaches) = gather(&context, shelf, name, is_withheld)?;
                specialize(&module, name, recipe, machine);
                let prepared = Prepared { bitcode: module.bitcode(), reaches };
                if is_shared {
                    self.disk.put(key, &prepared);
                }
                prepared
            }
        });
        self.prepared
            .entry(recipe.clone())
            .or_default()
            .entry(name.into())
            .or_default()
            .push(Rc::clone(&prepared));
        Ok(prepared)
    }
}

fn gather<'c>(
    context: &'c Context,
    shelf: &Shelf,
    root: &str,
    is_withheld: &dyn Fn(&Shelf, &str) -> bool,
) -> Result<(Module<'c>, BTreeMap<String, bool>), String> {
    let mut reaches = BTreeMap::from([(root.to_owned(), true)]);
    let mut pending = vec![root.to_owned()];
    let mut slices = Vec::new();
    while let Some(name) = pending.pop() {
        let slice = context.read_bitcode(&shelf.slice(&name)?)?;
        for symbol in slice.symbols() {
            let name = symbol.name();
            if !symbol.is_declaration() {
                // The linker would drop a `linkonce` definition that nothing before it uses.
                symbol.set_linkage(Linkage::LLVMExternalLinkage);
            } else if shelf.has(name) && !reaches.contains_key(name) {
                let taken = !is_withheld(shelf, name);
                reaches.insert(name.into(), taken);
                pending.extend(taken.then(|| name.into()));
            }
        }
        slices.push(slice);
    }
    let module = slices.remove(0);
    module.link(slices, false).then_some((module, reaches)).ok_or_else(|| "its parts do not link".into())
}

fn specialize(module: &Module<'_>, root: &str, recipe: &Recipe, machine: &Machine) {
    for symbol in module.symbols().filter(|symbol| !symbol.is_declaration() && symbol.name() != root) {
        symbol.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
    }
    recipe.controls.define_in(module);
    hidden_arguments::forget(module);
    for function in module.defined_functions() {
        attributes::adopt(function, &recipe.machine.processor, &recipe.features);
        // Inferred for whatever GPU built the library.
        function.remove_attribute("amdgpu-waves-per-eu");
        if let Some(mode) = &recipe.denormal_mode {
            function.remove_attribute("denormal-fp-math");
            function.set_attribute(attributes::DENORMAL_MODE, mode);
        }
    }
    let options = PassOptions { unroll_loops: true, keep_printf: true, ..PassOptions::default() };
    machine.run(module, "thinlto-pre-link<O3>", options);
    for function in module.defined_functions() {
        // One that still makes calls may yet have something inlined into it.
        if function
            .instructions()
            .filter_map(|instruction| instruction.callee())
            .all(|callee| callee.name().starts_with("llvm."))
        {
            function.set_attribute(SIMPLIFIED, "");
        }
    }
    if let Some(root) = module.symbol(root) {
        root.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
    }
}
