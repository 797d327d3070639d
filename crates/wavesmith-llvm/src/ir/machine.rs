//! LLVM's target machines, which optimise modules and generate their code.

use super::{Module, Value};
use crate::ffi::{self, Slice, SliceList};
use llvm_sys::target_machine::{LLVMDisposeTargetMachine, LLVMTargetMachineRef};
use std::{cell::Cell, collections::HashMap, ffi::c_void, ptr::NonNull, rc::Rc};

/// The attribute of a function that the optimiser's first half can skip.
pub const SIMPLIFIED: &str = "wavesmith-simplified";
/// The attribute of a function that the optimiser skips altogether.
pub const UNTOUCHED: &str = "wavesmith-untouched";

/// All that a [`Machine`] depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
pub struct MachineKey {
    pub processor: String,
    pub features: String,
    /// 0 to 3.
    pub level: u32,
    pub fuse_everything: bool,
    /// Those of the front end's flags that Clang passes on to its machine.
    pub flags: Vec<String>,
    /// The `-mllvm` options. They are global, but a machine reads some of them when it is made.
    pub llvm_options: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PassOptions {
    pub unroll_loops: bool,
    pub vectorize_loops: bool,
    pub vectorize_straight_lines: bool,
    pub merge_functions: bool,
    pub interchange_loops: bool,
    pub fuse_loops: bool,
    pub devirtualize_speculatively: bool,
    /// Leaves OpenCL's printf for a later job to lower.
    pub keep_printf: bool,
    /// Honours the `-mllvm` options that print, time or bisect passes.
    pub instrument: bool,
}

/// LLVM's target machine.
pub struct Machine {
    raw: LLVMTargetMachineRef,
    /// The passes that made the last object, if they can be used again.
    generator: Cell<Option<Generator>>,
    /// A machine remembers the members of `llvm.used` by their addresses. A later module's symbols may get the same
    /// addresses, so after such a module the machine is not used again.
    has_seen_used_list: Cell<bool>,
    key: MachineKey,
}

// It shares nothing with other machines, and follows no pointer into a module that is gone.
unsafe impl Send for Machine {}

struct Generator(NonNull<c_void>);

impl Machine {
    pub fn new(key: &MachineKey) -> Self {
        let raw = SliceList::with(&key.flags, |flags| {
            ffi::wavesmith_create_machine(&ffi::MachineSettings {
                processor: Slice::new(&key.processor),
                features: Slice::new(&key.features),
                level: key.level,
                fuse_everything: key.fuse_everything,
                flags,
            })
        });
        Self { raw, generator: Cell::new(None), has_seen_used_list: Cell::new(false), key: key.clone() }
    }

    pub fn key(&self) -> &MachineKey {
        &self.key
    }

    pub fn is_reusable(&self) -> bool {
        !self.has_seen_used_list.get()
    }

    /// Runs a pipeline written as for `opt -passes`.
    pub fn run(&self, module: &Module<'_>, pipeline: &str, options: PassOptions) {
        let tuning = ffi::Tuning {
            unroll_loops: options.unroll_loops,
            vectorize_loops: options.vectorize_loops,
            vectorize_straight_lines: options.vectorize_straight_lines,
            merge_functions: options.merge_functions,
            interchange_loops: options.interchange_loops,
            fuse_loops: options.fuse_loops,
            devirtualize_speculatively: options.devirtualize_speculatively,
            keep_printf: options.keep_printf,
            instrument: options.instrument,
            simplified_attribute: Slice::new(SIMPLIFIED),
            untouched_attribute: Slice::new(UNTOUCHED),
        };
        let (ran, error) = ffi::collect(|error| unsafe {
            ffi::wavesmith_run_passes(self.raw, module.raw, Slice::new(pipeline), &tuning, error)
        });
        assert!(ran, "LLVM does not know the pipeline {pipeline}: {}", String::from_utf8_lossy(&error));
    }

    /// An object. Any errors are in the module's context.
    pub fn object(&self, module: &Module<'_>) -> Vec<u8> {
        if !self.is_reusable() {
            return Self::new(&self.key).object(module);
        }
        let shares_generator = self.can_share_generator(module);
        let kept = if shares_generator { self.generator.take() } else { None };
        let generator = kept.unwrap_or_else(|| Generator::new(self, false));
        let bytes = generator.run(module);
        // The back end's own passes may add the list.
        self.has_seen_used_list.set(module.symbol("llvm.used").is_some());
        // An error can leave the object writer in any state.
        if shares_generator && !module.context.has_messages() {
            self.generator.set(Some(generator));
        }
        bytes
    }

    /// The object writer keeps state from directives and debug information. It also takes xnack and sramecc from its
    /// first module and never changes them. So only a module with none of these can share one.
    fn can_share_generator(&self, module: &Module<'_>) -> bool {
        let machine_has = |feature: &str| self.key.features.split(',').any(|own| own == feature);
        let has_own_setting = |function: Value<'_>| {
            let features = function.attribute("target-features").unwrap_or_default().split(',');
            let mut settings =
                features.filter(|feature| feature.ends_with("xnack") || feature.ends_with("sramecc"));
            !settings.all(machine_has)
        };
        !(module.has_assembly()
            || module.has_inline_assembly()
            || module.has_debug_information()
            || module.functions().any(has_own_setting))
    }

    /// Assembly text, from a new machine. The text shows section numbers, and a used machine would go on counting.
    pub fn assembly(key: &MachineKey, module: &Module<'_>) -> Vec<u8> {
        let machine = Self::new(key);
        Generator::new(&machine, true).run(module)
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.generator.set(None);
        unsafe { LLVMDisposeTargetMachine(self.raw) };
    }
}

impl Generator {
    fn new(machine: &Machine, assembly: bool) -> Self {
        let raw = unsafe { ffi::wavesmith_create_generator(machine.raw, assembly) };
        Self(NonNull::new(raw).expect("LLVM has an AMDGPU code generator"))
    }

    fn run(&self, module: &Module<'_>) -> Vec<u8> {
        ffi::collect(|out| unsafe { ffi::wavesmith_generate(self.0.as_ptr(), module.raw, out) }).1
    }
}

impl Drop for Generator {
    fn drop(&mut self) {
        unsafe { ffi::wavesmith_destroy_generator(self.0.as_ptr()) };
    }
}

/// The machines that one thread has used lately.
#[derive(Default)]
pub struct Machines(HashMap<MachineKey, Rc<Machine>>);

impl Machines {
    /// With its generator, one takes about 5 MB.
    const MOST: usize = 8;

    pub fn get(&mut self, key: &MachineKey) -> Rc<Machine> {
        if self.0.len() >= Self::MOST && !self.0.contains_key(key) {
            self.0.clear();
        }
        self.0.retain(|_, machine| machine.is_reusable());
        Rc::clone(self.0.entry(key.clone()).or_insert_with(|| Rc::new(Machine::new(key))))
    }
}
