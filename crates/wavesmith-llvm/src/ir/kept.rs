//! Keeps a module in its context from one job to the next.

use super::{Context, Module};
use llvm_sys::prelude::LLVMModuleRef;
use std::mem::ManuallyDrop;

// In `bridge/kept_module.cpp`.
unsafe extern "C" {
    fn wavesmith_order_uses(module: LLVMModuleRef);
    fn wavesmith_renew(module: LLVMModuleRef) -> bool;
}

impl Module<'_> {
    /// Gives the module to its context, which frees it unless [`Context::take_module`] is called.
    pub fn leave_in_context(self) {
        let module = ManuallyDrop::new(self);
        module.context.left.set(Some(module.raw));
    }

    /// Puts each value's uses in an order that follows from the module's text, and not from its history.
    pub fn order_uses(&self) {
        unsafe { wavesmith_order_uses(self.raw) };
    }
}

impl Context {
    pub fn take_module(&self) -> Option<Module<'_>> {
        self.left.take().map(|raw| Module::new(self, raw))
    }

    /// Makes the module that was left here the same as one that is read from its bitcode with no names, but for the
    /// order of uses. Returns whether that could be done.
    pub fn renew_module(&self) -> bool {
        let Some(module) = self.take_module() else { return false };
        // Debug information has lists of uses of its own.
        let is_renewed = self.discards_names()
            && !module.has_debug_information()
            && unsafe { wavesmith_renew(module.raw) };
        module.leave_in_context();
        is_renewed
    }
}
