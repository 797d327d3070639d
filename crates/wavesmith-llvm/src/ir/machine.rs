use super::Module;
use crate::ffi::{self, Slice};
use llvm_sys::target_machine::{LLVMDisposeTargetMachine, LLVMTargetMachineRef};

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
pub struct Machine(LLVMTargetMachineRef);

impl Machine {
    pub fn new(key: &MachineKey) -> Self {
        Self(ffi::wavesmith_create_machine(&ffi::MachineSettings {
            processor: Slice::new(&key.processor),
            features: Slice::new(&key.features),
            level: key.level,
            fuse_everything: key.fuse_everything,
            function_sections: key.function_sections,
            data_sections: key.data_sections,
            address_significance: key.address_significance,
        }))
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
            ffi::wavesmith_run_passes(self.0, module.raw, Slice::new(pipeline), &tuning, error)
        });
        assert!(ran, "LLVM does not know the pipeline {pipeline}: {}", String::from_utf8_lossy(&error));
    }

    /// An object, or assembly text. Any errors are in the module's context.
    pub fn generate(&self, module: &Module<'_>, assembly: bool) -> Vec<u8> {
        let (generated, bytes) =
            ffi::collect(|out| unsafe { ffi::wavesmith_generate(self.0, module.raw, assembly, out) });
        assert!(generated, "LLVM has no AMDGPU code generator");
        bytes
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        unsafe { LLVMDisposeTargetMachine(self.0) };
    }
}
