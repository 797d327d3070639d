//! Functions that are read once, and copied into the modules of many jobs.

use super::{Context, Module};
use crate::ffi::Slice;
use llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};
use std::rc::Rc;

// In `bridge/function_copy.cpp`.
unsafe extern "C" {
    fn wavesmith_can_copy_across(function: LLVMValueRef) -> bool;
    fn wavesmith_copy_across(function: LLVMValueRef, module: LLVMModuleRef, name: Slice<'_>) -> bool;
}

pub struct Original {
    function: LLVMValueRef,
    /// It owns the function's module.
    _context: Rc<Context>,
}

impl Original {
    /// `None` unless the function `name` is all that `bitcode` defines, and is plain enough to be copied.
    pub fn read(context: &Rc<Context>, bitcode: &[u8], name: &str) -> Option<Self> {
        let module = context.read_bitcode(bitcode).ok()?;
        let function = module.symbol(name).filter(|symbol| symbol.is_function())?.raw;
        if !unsafe { wavesmith_can_copy_across(function) } {
            return None;
        }
        let original = Self { function, _context: Rc::clone(context) };
        debug_assert_eq!(lines_of(&module), original.lines_of_copy(name));
        std::mem::forget(module);
        Some(original)
    }

    /// Defines `name` in `module`, unless that declares it with another type. Returns whether it did.
    pub fn copy_to(&self, module: &Module<'_>, name: &str) -> bool {
        unsafe { wavesmith_copy_across(self.function, module.raw, Slice::new(name)) }
    }

    fn lines_of_copy(&self, name: &str) -> Vec<String> {
        let context = Context::new(&Default::default());
        let module = context.empty_module();
        self.copy_to(&module, name);
        lines_of(&module)
    }
}

/// Without comments, which show the order of uses.
fn lines_of(module: &Module<'_>) -> Vec<String> {
    let text = String::from_utf8_lossy(&module.text()).into_owned();
    text.lines()
        .filter_map(|line| line.split(';').next())
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}
