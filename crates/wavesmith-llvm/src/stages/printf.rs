//! Lowers OpenCL's printf, and keeps the list of formats right.

use crate::{
    ir::{Builder, Machine, Module, PassOptions, Type},
    report::{Report, Step},
};
use llvm_sys::LLVMTypeKind;
use std::ffi::CStr;
use wavesmith_job::Diagnostic;

const FORMATS: &CStr = c"llvm.printf.fmts";
const CONSTANT_SPACE: u32 = 4;

/// HIP's formats are found by their hash, and all have the id 0.
fn is_hips(format: &[u8]) -> bool {
    format.starts_with(b"0:0:")
}

fn has_numbered_formats(module: &Module<'_>) -> bool {
    module.strings(FORMATS).into_iter().any(|format| !is_hips(format))
}

pub fn has_formats(module: &Module<'_>) -> bool {
    !module.strings(FORMATS).is_empty()
}

/// Another compiler numbers each module's formats from 1, and the numbers are in the code.
pub fn refuse_colliding_formats(modules: &[(&str, Module<'_>)], report: &Report) -> Step {
    let mut lowered = modules.iter().filter(|(_, module)| has_numbered_formats(module));
    let (Some((first, _)), Some((second, _))) = (lowered.next(), lowered.next()) else { return Ok(()) };
    let error = Diagnostic::error(format!("the printf format ids of '{first}' and '{second}' collide"));
    Err(report.fail(error.with_note(
        "both have had printf lowered; build them together from source, or from Wavesmith's bitcode",
    )))
}

/// Turns OpenCL's calls into writes to the printf buffer, which need the library.
pub fn lower(module: &Module<'_>, machine: &Machine, optimize: bool, report: &Report) -> Step {
    let Some(printf) =
        module.symbol("printf").filter(|printf| printf.is_function() && printf.is_declaration())
    else {
        return Ok(());
    };
    let in_constant_space = |call: &crate::ir::Value<'_>| {
        call.arguments().first().is_some_and(|format| format.ty().address_space() == Some(CONSTANT_SPACE))
    };
    let (opencl, others): (Vec<_>, Vec<_>) = printf.calls().into_iter().partition(in_constant_space);
    if opencl.is_empty() {
        return Ok(());
    }
    if has_formats(module) {
        let other = if has_numbered_formats(module) {
            "printf that another compiler has lowered"
        } else {
            "HIP's buffered printf"
        };
        return Err(report
            .fail(Diagnostic::error(format!("OpenCL's printf cannot share a code object with {other}"))));
    }
    // C's printf is the library's, so it steps aside while the pass runs.
    const ASIDE: &str = "wavesmith.printf";
    others.iter().for_each(|call| call.set_callee(module.declare(ASIDE, printf.value_type())));
    // The pass sees a format or string only where it is a constant operand, not behind a variable.
    let promote = if optimize { "function(sroa,early-cse)," } else { "" };
    machine.run(module, &format!("{promote}amdgpu-printf-runtime-binding"), PassOptions::default());
    if let (Some(aside), Some(printf)) = (module.symbol(ASIDE), module.symbol("printf")) {
        aside.replace_with(printf);
        aside.erase();
    }
    Ok(())
}

/// AMD's runtime takes a repeated hash for a collision, and fails the launch.
pub fn drop_repeated_formats(module: &Module<'_>) {
    if has_formats(module) {
        module.drop_repeated_nodes(FORMATS);
    }
}

/// Clang hands hostcall a `_Float16` as it is, where a 64-bit word is due. C's rule is to pass a double.
pub fn widen_half_arguments(module: &Module<'_>) {
    let Some(append) = module.symbol("__ockl_printf_append_args").filter(|append| append.is_function())
    else {
        return;
    };
    for call in append.calls() {
        for (at, argument) in (0..).zip(call.arguments()) {
            if matches!(
                argument.ty().kind(),
                LLVMTypeKind::LLVMHalfTypeKind
                    | LLVMTypeKind::LLVMBFloatTypeKind
                    | LLVMTypeKind::LLVMFloatTypeKind
            ) {
                let builder = Builder::before(call);
                let double = builder.resize(argument, Type::double(module.context));
                call.set_operand(at, builder.reinterpret(double, Type::integer(module.context, 64)));
            }
        }
    }
}
