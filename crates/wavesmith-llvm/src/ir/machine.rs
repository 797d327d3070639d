use super::Module;
use crate::ffi::{self, Slice};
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
    pub function_sections: bool,
    pub data_sections: bool,
    pub address_significance: bool,
    /// Not the machine's own, but it reads some of them as it is made.
    pub llvm_options: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PassOptions {
    pub unroll_loops: bool,
    pub vectorize_loops: bool,
    pub vectorize_straight_lines: bool,
    pub merge_functions: bool,
    /// Leaves OpenCL's printf for a later job to lower.
    pub keep_printf: bool,
    /// Honours the `-mllvm` options that print, time or bisect passes.
    pub instrument: bool,
}

/// LLVM's target machine.
pub struct Machine {
    raw: LLVMTargetMachineRef,
    /// The passes that made the last object, if they are fit to make the next.
    generator: Cell<Option<Generator>>,
}

// It shares nothing with other machines, and keeps nothing of a module that is gone.
unsafe impl Send for Machine {}

struct Generator(NonNull<c_void>);

impl Machine {
    pub fn new(key: &MachineKey) -> Self {
        let raw = ffi::wavesmith_create_machine(&ffi::MachineSettings {
            processor: Slice::new(&key.processor),
            features: Slice::new(&key.features),
            level: key.level,
            fuse_everything: key.fuse_everything,
            function_sections: key.function_sections,
            data_sections: key.data_sections,
            address_significance: key.address_significance,
        });
        Self { raw, generator: Cell::new(None) }
    }

    /// Runs a pipeline written as for `opt -passes`.
    pub fn run(&self, module: &Module<'_>, pipeline: &str, options: PassOptions) {
        let tuning = ffi::Tuning {
            unroll_loops: options.unroll_loops,
            vectorize_loops: options.vectorize_loops,
            vectorize_straight_lines: options.vectorize_straight_lines,
            merge_functions: options.merge_functions,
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
        let generator = self.generator.take().unwrap_or_else(|| Generator::new(self, false));
        // Directives, debug information and errors can all leave a mark on the object writer.
        let is_plain =
            !module.has_assembly() && !module.has_inline_assembly() && !module.has_debug_information();
        let bytes = generator.run(module);
        self.generator.set((is_plain && !module.context.has_messages()).then_some(generator));
        bytes
    }

    /// Assembly text. A machine numbers sections across all that it generates and the text shows the numbers,
    /// so this takes a new one.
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
        Rc::clone(self.0.entry(key.clone()).or_insert_with(|| Rc::new(Machine::new(key))))
    }
}
