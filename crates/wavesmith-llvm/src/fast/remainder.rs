//! What is left of a module for LLVM, once some of its kernels have been made.

use crate::{
    ir::{Linkage, Module, Value, Visibility},
    stages::exports,
};

const USED_LISTS: [&str; 2] = ["llvm.used", "llvm.compiler.used"];

/// Whether anything in the module needs the kernel's own IR.
pub fn is_referred_to(kernel: Value<'_>) -> bool {
    kernel.referrers().iter().any(|referrer| !USED_LISTS.contains(&referrer.name()))
}

pub fn remove_kernel(module: &Module<'_>, kernel: Value<'_>) {
    if kernel.is_used() {
        module.remove_from_used_list(kernel);
    }
    kernel.erase();
}

/// Has LLVM write a variable so that our object can refer to it by `name`.
pub fn share(variable: Value<'_>, name: &str) {
    if variable.is_local() {
        variable.set_name(name);
        variable.set_linkage(Linkage::LLVMExternalLinkage);
        variable.set_visibility(Visibility::LLVMHiddenVisibility);
    }
    exports::keep_for_other_objects(variable);
}

/// Whether LLVM would write anything for the module, apart from the kernels that have been `made`.
pub fn has_more(module: &Module<'_>, made: &[Value<'_>]) -> bool {
    let is_kept = |symbol: Value<'_>| {
        !symbol.is_declaration()
            && !symbol.is_local()
            && !symbol.is_discardable()
            && !USED_LISTS.contains(&symbol.name())
    };
    let kept =
        module.globals().chain(module.aliases()).filter(|&symbol| is_kept(symbol) || symbol.is_kernel());
    let mut all = kept.chain(USED_LISTS.iter().flat_map(|list| module.used_list(list)));
    module.has_assembly() || all.any(|symbol| !made.contains(&symbol) && !symbol.is_declaration())
}
